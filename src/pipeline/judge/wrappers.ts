import { TIMED_OUT } from '../../model/ledger-format.ts';
import { compareStamps, isAfter, within } from '../../model/nearness.ts';
import type { Stamp } from '../../model/record.ts';
import { dumpsCore, passedOnSignal } from '../../model/signals.ts';
import { sourceOf } from '../../model/sources.ts';
import { DELAYS, NEAR_MS } from '../../model/windows.ts';
import { caseOf } from './case.ts';
import type { Case } from './case.ts';
import type { Ending } from './ending.ts';
import { judge } from './judge.ts';

const DEEPEST_WRAPPING = 8;

/** The death to report for a job, container or unit whose main process only passed it on. */
export function victimBehind(wrapper: Case): Case | undefined {
  const { claim } = judge(wrapper);
  const isOwn = claim !== undefined && claim.cause !== 'self-exit';
  // What is passed on after a manager's stop, or after a signal to the wrapper itself, is only part of that.
  const isStopped =
    claim?.cause === 'host-down' ||
    (claim?.cause === 'supervisor' && claim.act?.kind !== 'signal' && !claim.act?.partial);
  if (isStopped || (isOwn && claim.basis === 'process' && claim.signal !== 'SIGKILL')) return undefined;
  const victim = wrappedVictim(wrapper);
  return victim && (!isOwn || claim.doubt !== undefined || judge(victim).claim?.cause === claim.cause)
    ? victim
    : undefined;
}

/** The descendant whose signal a wrapper passed on as exit code 128+n, if the records show one. */
export function wrappedVictim(wrapper: Case, depth: number = 0): Case | undefined {
  const { scene, ending, subject, moment } = wrapper;
  const signal = passedOnSignal(ending?.exitCode);
  const timedOut = ending?.exitCode === TIMED_OUT;
  // srun exits 1 for a task that ran out of memory.
  const mayBeSrun = subject.job !== undefined && Boolean(ending?.exitCode);
  if (!(signal ?? (timedOut || mayBeSrun)) || subject.pid === undefined || depth > DEEPEST_WRAPPING)
    return undefined;
  if (subject.comm === 'srun') return failedTask(wrapper, signal);
  const children = scene
    .deadAround(moment, 'leadUp')
    .filter((life) => life.subject.ppid === subject.pid)
    .map((life) => caseOf(life, scene))
    .filter(({ ending: end }) => {
      // Its end is dated by the first sign of it, and writing a core may take long after that.
      const patience = end?.observed && !dumpsCore(end.signal) ? NEAR_MS : DELAYS.dying;
      return end && within(end.at, moment.at, NEAR_MS, patience) && !wasLongGone(end, moment.at);
    });
  for (const child of children.toReversed()) {
    const wasStopped = subject.comm === 'timeout' && child.ending?.exitCode !== TIMED_OUT;
    if (timedOut ? wasStopped : signal !== undefined && child.ending?.signal === signal) return child;
    const hasStatus = (child.ending?.signal ?? child.ending?.exitCode) !== undefined;
    const passesItOn = hasStatus ? child.ending?.exitCode === ending?.exitCode : true;
    const deeper =
      passesItOn &&
      child.ending &&
      wrappedVictim({ ...child, ending: { ...child.ending, exitCode: ending?.exitCode } }, depth + 1);
    if (deeper) return deeper;
  }
  return undefined;
}

/** The recorder and accounting note an end only once the process is gone. */
function wasLongGone({ facts }: Ending, at: Stamp): boolean {
  return facts.some(
    (fact) => fact.kind === 'ended' && sourceOf(fact).seesExits && isAfter(at, fact.at, NEAR_MS),
  );
}

/** srun's tasks are children of slurmstepd, so only their cgroup ties them to it. The first to die is the story. */
function failedTask({ scene, subject, moment }: Case, signal: string | undefined): Case | undefined {
  const started = { time: subject.start, order: 0 };
  const tasks = scene
    .deadAround(moment, 'siblings')
    .filter((life) => life.subject.jobStep !== undefined && life.subject.job === subject.job)
    .map((life) => caseOf(life, scene))
    .filter((task) => task.ending?.signal !== undefined && within(started, task.moment.at, 0, Infinity))
    .sort((a, b) => compareStamps(a.moment.at, b.moment.at));
  // srun passes on the highest status, which may be that of a task which it ended for the first one's sake.
  const told = tasks.find(
    (task) => task.ending?.signal === signal || judge(task).claim?.cause === 'kernel-oom',
  );
  return told && tasks.find((task) => task.subject.jobStep === told.subject.jobStep);
}
