import { factOf } from '../../../model/fact.ts';
import type { Fact, Statement, Subject } from '../../../model/fact.ts';
import type { LogRecord } from '../../../model/record.ts';
import { instant } from '../../../model/time.ts';
import type { Span } from '../../../model/time.ts';
import { formatKiB } from '../../../model/units.ts';
import { MANAGERS } from '../../../model/workload.ts';
import { multiLineRecognizer, optionalNumber } from '../recognizer.ts';
import type { Read } from '../recognizer.ts';
import { wording } from '../wording.ts';
import { containerEnded, markedAsStopped, oomEvent } from './statements.ts';

const SERVICE_KEY = 'com.docker.compose.service';
const ENDING_KEYS = ['OOMKilled', 'ExitCode'] as const;
const OTHER_KEYS = [
  ...[
    'Id',
    'ID',
    'Name',
    'Running',
    'Restarting',
    'Pid',
    'StartedAt',
    'FinishedAt',
    'RestartCount',
    'Memory',
  ],
  ...['OciVersion', 'HasBeenManuallyStopped', 'StoppedByUser', SERVICE_KEY],
] as const;
type Key = (typeof ENDING_KEYS)[number] | (typeof OTHER_KEYS)[number];
type Member = [key: Key, value: string];
type Placed = { key: Key; value: string; record: LogRecord };
type State = Partial<Record<Key, Placed>>;

const anyOf = (keys: readonly string[]): string => keys.join('|').replaceAll('.', '\\.');
const MEMBER = new RegExp(
  `"(${anyOf([...ENDING_KEYS, ...OTHER_KEYS])})":\\s{0,40}(?:"([^"]{0,300})"|(true|false|-?\\d{1,20})(?:\\.0)?(?=\\s{0,40}(?:[,}]|$)))`,
  'g',
);
const FULL_ID = /^[\da-f]{64}$/;

/** A container's state: what `docker inspect` and `podman inspect` print, and what dockerd keeps on disk. */
export const containerState = multiLineRecognizer<Member[]>({
  name: 'container state',
  writers: /^docker-state$/,
  patterns: [
    {
      sample: '{"ID":"5e1f0c9a77b2","Name":"/web","State":{"Running":false,"OOMKilled":true,"ExitCode":137}}',
      regex: wording(/\[? ?\{ ?"(?:I[Dd]|Status|OciVersion|State)":/, /.{0,8000}?"OOMKilled":/),
      read: membersOf,
    },
    {
      sample: '"OOMKilled": true,',
      regex: wording(new RegExp(`"(?:${anyOf(ENDING_KEYS)})":`)),
      read: membersOf,
    },
    {
      sample: '"FinishedAt": "2031-03-04T10:00:00.120Z"',
      role: 'context',
      regex: wording(new RegExp(`"(?:${anyOf(OTHER_KEYS)})":`)),
      read: membersOf,
    },
  ],
  assemble: (reads) => statesIn(reads).flatMap(factsOf),
});

function membersOf(_: unknown, { text }: LogRecord): Member[] {
  return [...text.matchAll(MEMBER)].map(([, key, string, other]) => [key as Key, string ?? other ?? '']);
}

/** A container's own members come before those of its health checks, mounts and networks, which share their names. */
function statesIn(reads: readonly Read<Member[]>[]): State[] {
  const members = reads.flatMap(({ line, record }) =>
    line
      .filter(([key, value]) => !isId(key) || FULL_ID.test(value))
      .map(([key, value]) => ({ key: isId(key) ? 'Id' : key, value, record })),
  );
  const hasOtherOrder = isReordered(members);
  const states: State[] = [];
  for (const member of members) {
    const { key } = member;
    const last = states.at(-1) ?? {};
    const opens = hasOtherOrder ? opensReordered(member, last) : key === 'Id';
    const state = states.length === 0 || opens || (key === 'Running' && last.Running) ? {} : last;
    if (state !== last) states.push(state);
    if (!state[key] || (isDockerName(member) && !isDockerName(state.Name))) state[key] = member;
  }
  return states;
}

function isId(key: Key): boolean {
  return key === 'Id' || key === 'ID';
}

/** Docker's names begin with a slash. Any other "Name" in its output is a policy's or a driver's. */
function isDockerName(member: Placed | undefined): boolean {
  return member?.key === 'Name' && member.value.startsWith('/');
}

/** Docker prints the id, the state and then the name. Ansible and `jq -S` sort them. */
function isReordered(members: readonly Placed[]): boolean {
  if (members[0]?.key === 'Id') return false;
  const landmarks = members.filter((each) => ['Id', 'OOMKilled'].includes(each.key) || isDockerName(each));
  return isDockerName(landmarks[landmarks.findIndex(({ key }) => key === 'OOMKilled') - 1]);
}

/** The next container begins where a member comes again that each has once, or at its labels, which sort first. */
function opensReordered(member: Placed, last: State): boolean {
  if (isDockerName(member)) return isDockerName(last.Name);
  const repeated = member.key === SERVICE_KEY ? 'OOMKilled' : member.key;
  return ['Id', 'Memory', 'OOMKilled'].includes(repeated) && last[repeated] !== undefined;
}

function factsOf(state: State): Fact[] {
  // Other programs print an "ExitCode" too.
  const main = state.ExitCode && state.OOMKilled ? state.ExitCode : state.OOMKilled;
  if (!main) return [];
  const isSet = (key: Key): boolean => state[key]?.value === 'true';
  const [started, finished] = [timeOf(state.StartedAt), timeOf(state.FinishedAt)];
  const subject = subjectOf(state);
  const { name } = MANAGERS[subject.manager ?? 'docker'];
  const dated = (statement: Statement, time: Span | undefined, { record } = main): Fact => ({
    ...factOf(statement, record),
    at: { time, order: main.record.order },
  });

  if (isSet('Running') && !isSet('Restarting')) {
    const pid = optionalNumber(state.Pid?.value) || undefined;
    const lost = isSet('OOMKilled')
      ? ", and the kernel's OOM killer has killed some other process in it"
      : '';
    const remark = `${name} shows it as running${lost}`;
    // Starting again wipes the last run's status, but not its time.
    const earlier = finished && started && finished.latest < started.earliest;
    return [
      ...(earlier ? [dated(containerEnded(`${name}'s state`, subject, undefined), finished)] : []),
      dated({ kind: 'seen', subject, started: true, remark }, started),
      ...(pid ? [dated({ kind: 'seen', subject: { ...subject, pid }, remark }, started)] : []),
    ];
  }
  if (state.FinishedAt && !finished) return [];

  const code = state.ExitCode?.value;
  const restarts = Number(state.RestartCount?.value ?? 0);
  const end = {
    ...containerEnded(`${name}'s state`, { ...subject, start: started }, code),
    details: restarts > 0 ? [{ label: 'Restarts', text: `${name} had restarted it ${restarts} times` }] : [],
  };
  const mark = isSet('HasBeenManuallyStopped') ? state.HasBeenManuallyStopped : state.StoppedByUser;
  const stops = mark?.value === 'true' ? markedAsStopped(subject, code) : [];
  // The flag stays set after the kill of any process in the container, so a later stop says more of its end.
  const ooms = isSet('OOMKilled') && stops.length === 0 ? [oomOf(name, subject, state)] : [];
  return [
    ...stops.map((stop) => dated(stop, finished, mark)),
    ...ooms.map((oom) => dated(oom, finished, state.OOMKilled)),
    dated(end, finished),
  ];
}

function subjectOf(state: State): Subject {
  const name = state.Name?.value;
  const containerName = isDockerName(state.Name) ? name?.slice(1) : state.OciVersion && name;
  const container = state.Id?.value;
  return {
    container,
    containerName,
    comm: (container ?? containerName) === undefined ? 'the container' : undefined,
    manager: state.OciVersion ? 'podman' : 'docker',
    service: state[SERVICE_KEY]?.value,
  };
}

function oomOf(observer: string, subject: Subject, { Memory }: State): Statement {
  const limitKiB = Number(Memory?.value) / 1024 || undefined;
  const event = oomEvent(observer, subject);
  const limit = limitKiB ? `, and its memory limit is ${formatKiB(limitKiB)}` : '';
  return {
    ...event,
    reason: event.reason + limit,
    undated: true,
    memory: limitKiB ? { limitKiB } : undefined,
  };
}

/** What has not happened yet is dated in the year 1. */
function timeOf(member: State[Key]): Span | undefined {
  const time = Date.parse(member?.value ?? '');
  return time > 0 ? instant(time) : undefined;
}
