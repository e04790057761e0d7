import { groupBy } from '../../../model/collections.ts';
import { factOf } from '../../../model/fact.ts';
import type { Fact, Kill, Requester, Statement, Subject } from '../../../model/fact.ts';
import { UNSET_ID } from '../../../model/linux.ts';
import { within } from '../../../model/nearness.ts';
import type { LogRecord } from '../../../model/record.ts';
import { parseSignal } from '../../../model/signals.ts';
import { instant, MINUTE } from '../../../model/time.ts';
import { multiLineRecognizer, optionalNumber } from '../recognizer.ts';
import type { Captures, Read } from '../recognizer.ts';
import { wording } from '../wording.ts';
import { message } from './message.ts';
import { requestIn } from './requests.ts';
import { containerEnded, NOTICE_MS, oomEvent, started, stopOrder } from './statements.ts';

interface ContainerEvent {
  kind: 'event';
  event: string;
  subject: Subject;
  signal?: string;
  code?: string;
  /** From an event in JSON, whose line has no stamp. */
  time?: number;
}

/** An application may take this long to answer its stop signal, where its owner allows it to. */
const GRACE_MS = 2 * MINUTE;
/** An event's outcome is among this many of those that follow it. */
const REACH = 50;

const UNHEALTHY = {
  reason: 'Podman ended it for failing its health check',
  trigger: { kind: 'probe', setting: '--health-on-failure' },
} as const;

/** What the docker and podman commands print, and the events that Podman writes to the journal. */
export const containerEvents = multiLineRecognizer<ContainerEvent | Statement>({
  name: 'container events',
  writers: /^(?:podman|docker-compose|docker-events)$/,
  patterns: [
    {
      sample: '2031-03-04T10:00:00.120Z container die 5e1f0c9a77b2 (exitCode=137, image=shop/web, name=web)',
      regex: message(
        /container (?<event>start|stop|kill|oom|died?) (?<container>[\da-f]{12,64}) \((?<attributes>.*)/,
      ),
      read: readEvent,
    },
    {
      sample:
        '2031-03-04 10:00:00 +0000 UTC container health_status 5e1f0c9a77b2 (name=web, health_status=unhealthy)',
      role: 'context',
      regex: message(
        /container (?<event>health_status) (?<container>[\da-f]{12,64}) \((?<attributes>.{0,2000}?health_status=unhealthy.*)/,
      ),
      read: readEvent,
    },
    {
      sample: '{"status":"die","id":"5e1f0c9a77b2","Actor":{"Attributes":{"exitCode":"137","name":"web"}}}',
      regex: wording(
        /\{ ?"(?:status|Type": ?"container", ?"Action)": ?"(?<event>start|kill|oom|die)", ?/,
        /"(?:id|Actor": ?\{ ?"ID)": ?"(?<container>[\da-f]{12,64})"(?<rest>.*)/,
      ),
      read: ({ rest = '', ...groups }, record) => {
        const pairs = [
          ...rest.matchAll(/"(name|exitCode|signal|com\.docker\.compose\.service)":\s?"([\w.-]{1,253})"/g),
        ];
        const attributes = `${pairs.map(([, name, value]) => `${name}=${value}`).join(', ')})`;
        const time = optionalNumber(/"timeNano":\s?(\d{13})\d{6}\b/.exec(rest)?.[1]);
        return { ...readEvent({ ...groups, attributes }, record), time };
      },
    },
    {
      sample: '5e1f0c9a77b2   shop/web   "/entry.sh"   2 hours ago   Exited (137) 5 minutes ago   web',
      regex: wording(
        /(?<container>[\da-f]{12,64}) .{0,400}?\s(?:Exited|Restarting) \((?<code>\d+)\)(?<rest>.{0,400})/,
      ),
      read: ({ container, code, rest = '' }) => {
        const containerName = /\sago\s(?:.*\s)?([\w.-]+)$/.exec(rest.trimEnd())?.[1];
        return containerEnded('the container runtime', { container, containerName }, code);
      },
    },
    {
      sample: 'shop-web-1 exited with code 137',
      regex: wording(
        /(?<containerName>[a-z\d][\w.-]{0,200}[_-]\d{1,4}) exited with code (?<code>\d+)(?: \(restarting\))?\s*$/,
      ),
      read: ({ containerName, code }) => containerEnded('Compose', { containerName }, code),
    },
  ],
  assemble: (reads) => {
    const strictStarts = groupBy(reads, strictlyCheckedContainer);
    return reads.flatMap(({ line, record }, index): Fact[] => {
      if (line.kind !== 'event') return [factOf(line, record)];
      const at = line.time === undefined || record.time ? record : { ...record, time: instant(line.time) };
      if (line.event === 'health_status')
        return failedCheck(line, record, strictStarts.get(line.subject.container ?? '')?.[0]?.record);
      const read = line.subject.manager === 'podman' ? podmanEvent : dockerEvent;
      return read(line, record, reads.slice(index + 1, index + REACH)).map((each) => ({
        ...factOf(each, record),
        at,
      }));
    });
  },
});

function readEvent({ event = '', container, attributes = '' }: Captures, record: LogRecord): ContainerEvent {
  const attribute = (name: string): string | undefined =>
    new RegExp(`(?:^|,\\s)${name}=([^,)]{1,253})[,)]`).exec(attributes)?.[1];
  // Podman's stamp ends in a monotonic reading or a zone's name. Only Docker gives a signal's number.
  const isPodman =
    record.writer === 'podman' ||
    event === 'died' ||
    record.text.includes(' m=+') ||
    /^[A-Z]{3,5} container/.test(record.text) ||
    (event === 'kill' && attribute('signal') === undefined);
  const subject: Subject = {
    container,
    containerName: record.fields?.PODMAN_NAME ?? attribute('name'),
    manager: isPodman ? 'podman' : 'docker',
    service: attribute('com\\.docker\\.compose\\.service'),
  };
  const code = record.fields?.PODMAN_EXIT_CODE ?? attribute('exitCode');
  return { kind: 'event', event, subject, code, signal: parseSignal(attribute('signal')) };
}

function dockerEvent({ event, subject, code, signal = '' }: ContainerEvent): Statement[] {
  if (event === 'start') return [started(subject)];
  if (event === 'oom') return [oomEvent('Docker', subject)];
  if (event === 'die') return [containerEnded('Docker', subject, code)];
  // Its stop event comes after the signals, which say more.
  if (event !== 'kill' || !/KILL|TERM|INT|QUIT/.test(signal)) return [];
  const patient = signal === 'SIGKILL' ? {} : { graceMs: GRACE_MS, routine: true };
  return [stopOrder('dockerd', subject, `Docker sent it ${signal}, on request`, { signal, ...patient })];
}

/** Podman has no daemon: each event is written by the command that somebody ran, which the journal names. */
function podmanEvent(
  { event, subject, code }: ContainerEvent,
  record: LogRecord,
  following: readonly Read<ContainerEvent | Statement>[],
): Statement[] {
  if (event === 'start') return [started(subject)];
  if (event === 'oom') return [oomEvent('Podman', subject)];
  const death = following.find(
    ({ line, record: later }) =>
      line.kind === 'event' &&
      line.event === 'died' &&
      line.subject.container === subject.container &&
      within(record, later, 0, NOTICE_MS),
  )?.line as ContainerEvent | undefined;
  const command = record.fields?._CMDLINE;
  const request = requestIn(command ?? '');
  const status = code ?? death?.code;
  const wasKilled = status === '137';
  const stop = (reason: string, rest: Partial<Kill> = {}): Kill =>
    stopOrder('podman', subject, reason, {
      signal: wasKilled ? 'SIGKILL' : undefined,
      lateMs: NOTICE_MS,
      requester: request && requesterOf(record),
      routine: !wasKilled && event !== 'kill',
      ...rest,
    });
  const stopped = wasKilled
    ? stop('Podman was stopping it, and killed it when it did not exit in time', {
        trigger: { kind: 'stop-timeout', setting: '--stop-timeout' },
      })
    : stop('Podman stopped it, on request');

  // It writes this once its own stop has worked, unless it finds that the container's end is already on record.
  if (event === 'stop') return [stopped];
  if (event !== 'kill') {
    const end = containerEnded('Podman', subject, code);
    // conmon, which runs the clean-up as it leaves, has no status only for a container that it has killed.
    if (code === '-1' && command?.includes(' container cleanup ')) return [timedOut(subject), end];
    // Whichever command first looks at a dead container writes this event, so the stop may have come too late.
    const inference = 'that it was still running when the stop began';
    const isByStop =
      request && !request.isForced && !request.isHarmless && ['0', '137', '143'].includes(code ?? '');
    return isByStop ? [{ ...stopped, certainty: 'presumed', inference, lateMs: undefined }, end] : [end];
  }
  // It logs this event for every signal that it forwards, harmless ones too, and does not say which.
  if (request?.isForced) return [stop('Podman sent it SIGKILL, on request', { signal: 'SIGKILL' })];
  if (!death || request?.isHarmless || !['0', '130', '137', '143', undefined].includes(status))
    return [{ kind: 'seen', subject, remark: 'Podman sent it a signal, and did not log which' }];
  if (command?.includes(' healthcheck run ')) return [stop(UNHEALTHY.reason, UNHEALTHY)];
  const inference = 'that it died of that signal: Podman does not log which it was';
  return [stop('Podman sent it a signal, on request', { certainty: 'presumed', inference })];
}

function timedOut(subject: Subject): Kill {
  return stopOrder('conmon', subject, 'conmon killed it at the end of its --timeout', {
    certainty: 'presumed',
    inference: 'that this is why Podman gives its status as -1',
    signal: 'SIGKILL',
    lateMs: NOTICE_MS,
    trigger: { kind: 'time-limit', setting: '--timeout' },
  });
}

/** The container, if this event's command told Podman to end it when its check fails. */
function strictlyCheckedContainer({ line, record }: Read<ContainerEvent | Statement>): string | undefined {
  const isStrict = /--health-on-failure[= ](?:kill|stop|restart)/.test(record.fields?._CMDLINE ?? '');
  return line.kind === 'event' && isStrict ? line.subject.container : undefined;
}

/** Podman may log no event for the kill that follows, but the command that started the container asked for it. */
function failedCheck({ subject }: ContainerEvent, record: LogRecord, start: LogRecord | undefined): Fact[] {
  const stop = stopOrder('podman', subject, UNHEALTHY.reason, {
    ...UNHEALTHY,
    certainty: 'presumed',
    inference: 'that it was still running when Podman acted on the check',
    graceMs: GRACE_MS,
  });
  return start ? [factOf(stop, record, start)] : [];
}

function requesterOf({ fields = {} }: LogRecord): Requester {
  const login = fields._AUDIT_LOGINUID === UNSET_ID ? undefined : fields._AUDIT_LOGINUID;
  return { uid: optionalNumber(login ?? fields._UID), command: fields._CMDLINE };
}
