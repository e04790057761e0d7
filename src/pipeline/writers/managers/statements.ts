import type { Ended, Kill, Seen, Subject } from '../../../model/fact.ts';
import { parseSignal } from '../../../model/signals.ts';
import type { WaitStatus } from '../../../model/signals.ts';
import { SECOND } from '../../../model/time.ts';
import { optionalNumber } from '../recognizer.ts';
import type { Captures } from '../recognizer.ts';

/** A busy manager can take this long to notice and log the end of what it signalled. */
export const NOTICE_MS = 10 * SECOND;

const CODES_OF_A_STOP = ['0', '130', '137', '143', undefined];

export function started(subject: Subject): Seen {
  return { kind: 'seen', subject, started: true };
}

export function ended(observer: string, subject: Subject, status: WaitStatus = {}): Ended {
  return { kind: 'ended', subject, observer, ...status };
}

/** From the groups `signal`, `code` and `core`. */
export function statusOf({ signal, code, core }: Captures): WaitStatus {
  return { signal: parseSignal(signal), exitCode: optionalNumber(code), coreDumped: core ? true : undefined };
}

/** A manager logs a stop before it carries it out, so by itself the line proves no death. */
export function stopOrder(manager: string, subject: Subject, reason: string, rest: Partial<Kill> = {}): Kill {
  return {
    kind: 'kill',
    cause: 'supervisor',
    subject,
    certainty: 'ordered',
    graceMs: NOTICE_MS,
    by: { comm: manager },
    reason,
    ...rest,
  };
}

/** Docker and Podman mark a container for any signal that they are asked to send, also for a reload hours before its end. */
export function markedAsStopped(subject: Subject, code: string | undefined): Kill[] {
  if (!CODES_OF_A_STOP.includes(code)) return [];
  const [name, daemon] = subject.manager === 'podman' ? ['Podman', 'podman'] : ['Docker', 'dockerd'];
  const stop = stopOrder(daemon, subject, `${name} stopped it, on request`, {
    certainty: 'presumed',
    inference: `that the request was this stop: ${name} marks a container for any signal that it is asked to send`,
    signal: code === '137' ? 'SIGKILL' : undefined,
    routine: code !== '137',
  });
  return [stop];
}

export function killFailed(manager: string, subject: Subject): Seen {
  return { kind: 'seen', subject, survivedKill: true, remark: `${manager} tried to kill it, and failed` };
}

/** A runtime reports a signal n as the exit code 128+n, and -1 where it got no status. */
export function containerEnded(observer: string, subject: Subject, code: string | undefined): Ended {
  const exitCode = optionalNumber(code);
  return exitCode === undefined || exitCode < 0
    ? ended(observer, subject)
    : { ...ended(observer, subject), exitCode, codeMayBeSignal: true };
}

/** An OOM event belongs to a cgroup, and does not say which of its processes died. */
export function oomEvent(observer: string, subject: Subject): Kill {
  return {
    kind: 'kill',
    cause: 'kernel-oom',
    subject,
    certainty: 'fatal',
    partial: true,
    signal: 'SIGKILL',
    reason: `${observer} recorded that the kernel's OOM killer struck inside it`,
  };
}

export function containerNamed(idOrName: string): Subject {
  return /^[\da-f]{12,64}$/.test(idOrName) ? { container: idOrName } : { containerName: idOrName };
}
