import type { Detail, Kill, LastWords, Subject } from '../../../model/fact.ts';
import type { LogRecord } from '../../../model/record.ts';
import { parseSignal, passedOnSignal, signalName } from '../../../model/signals.ts';
import type { WaitStatus } from '../../../model/signals.ts';
import type { Trigger } from '../../../model/trigger.ts';
import { formatKiB } from '../../../model/units.ts';
import { signalDescribed } from '../managers/shell.ts';

/** What a manager says that it did, or saw the kernel do. */
export interface Act extends Pick<
  Kill,
  'cause' | 'certainty' | 'reason' | 'trigger' | 'signal' | 'inference'
> {
  by?: string;
  /** It ended a whole job, with all that ran in it. */
  isSweeping?: boolean;
}

/** One program's word that something ended. Several of them often tell of the same death. */
export interface Notice extends WaitStatus {
  /**
   * `own`: the last words of the program itself, with the status that its runtime gives after them.
   * `parent`: its parent or manager saw it. `wrapper`: a failure that may only pass on one from further in.
   */
  voice: 'own' | 'parent' | 'wrapper';
  subject?: Subject;
  /** What to call it if nothing names it: "the build step". */
  noun?: string;
  act?: Act;
  /** It caught its signal, and shut down in answer. */
  hasCaught?: boolean;
  words?: LastWords;
  /** They tell of a fault, panic or abort, after which the runtime exits with a code. */
  isFault?: boolean;
  /** The words only name an error, and say less than any others would. */
  isGeneric?: boolean;
  /** For an error that can be caught: whether a program that prints it has mostly died, or mostly not. */
  outlook?: 'dies' | 'survives';
  /** It ended with or after another process that the same writer reports. */
  isSecondary?: boolean;
  details?: Detail[];
  advice?: string;
}

/** A notice with its evidence. */
export interface Told extends Notice {
  observer: string;
  /** The line that makes the statement comes first. */
  records: [LogRecord, ...LogRecord[]];
}

export function stopped(by: string, reason: string, trigger?: Trigger, rest?: Partial<Act>): Act {
  return { cause: 'supervisor', certainty: 'fatal', by, reason, trigger, ...rest };
}

/** For a manager that read the kill from the counters of a cgroup. */
export function oomKilled(observer: string, setting?: string): Act {
  return {
    cause: 'kernel-oom',
    certainty: 'presumed',
    inference: 'that this kill ended it: a counter does not name the process that died',
    signal: 'SIGKILL',
    reason: `${observer} recorded that the kernel's OOM killer struck inside it`,
    trigger: { kind: 'memory-limit', setting },
  };
}

/** A return code in Python's manner, where -9 is SIGKILL. What is no status on Linux gives none. */
export function returned(code: string | number | undefined): WaitStatus {
  const number = Number(code ?? NaN);
  if (number < 0) return { signal: signalName(-number) };
  return number <= 255 ? { exitCode: number } : {};
}

/** A signal as a number, a name or the C library's description of it. */
export function signalled(spelling: string = ''): WaitStatus {
  return { signal: parseSignal(spelling) ?? signalDescribed(spelling) };
}

/** Its signal, or the one that an exit code of 128+n may stand for. */
export function signalBehind({ signal, exitCode }: WaitStatus): string | undefined {
  return signal ?? passedOnSignal(exitCode);
}

export function hasStatus({ signal, exitCode }: WaitStatus): boolean {
  return (signal ?? exitCode) !== undefined;
}

/** Some launchers print 0 for a pid that they do not know, and people blank pids out. */
export function pidIn(digits: string | undefined): number | undefined {
  return Number(digits) || undefined;
}

export function rankNamed(rank: string | undefined): string | undefined {
  return rank && `rank ${rank}`;
}

export function bytes(count: string | number | undefined): string | undefined {
  return count === undefined ? undefined : formatKiB(Number(count) / 1024);
}

/** The last words of a program whose request for memory the system turned down. */
export function refusedMemory(amount?: string): LastWords {
  return {
    what: `ran out of memory (${amount ? `a request for ${amount}` : 'an allocation'} was refused)`,
    memory: `the system refused it ${amount ? `${amount} more` : 'an allocation'}. That is not the OOM killer`,
    advice:
      'Use less memory, or give it more: check `ulimit -v`, the free RAM and swap, and vm.overcommit_memory.',
  };
}
