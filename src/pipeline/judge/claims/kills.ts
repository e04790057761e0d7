import { isAfter, within } from '../../../model/nearness.ts';
import { signalNumber } from '../../../model/signals.ts';
import { isPasted, sourceOf } from '../../../model/sources.ts';
import { DELAYS, NEAR_MS } from '../../../model/windows.ts';
import type { Case } from '../case.ts';
import { allCommands, commandsAt, namesContainer } from '../commands.ts';
import type { Command } from '../commands.ts';
import { witnessOf } from '../coverage/witnesses.ts';
import { cluesOfKind, doubtOf } from '../ending.ts';
import type { Clue } from '../ending.ts';
import { isCleanUpAfter, isJob, isSelfSent, ofKind } from '../facts.ts';
import type { FactOf } from '../facts.ts';
import type { Claim } from './claim.ts';
import { fitOf } from './fit.ts';

type KillClue = Clue<FactOf<'kill'>>;

/** The claims that come from a killer's own account. */
export function claimsFromKills(theCase: Case): Claim[] {
  return cluesOfKind(theCase.clues, 'kill').flatMap((clue) => {
    const { fact } = clue;
    const isPartial = fact.partial || clue.ofMember;
    if (isRefuted(fact, theCase)) return [];
    const fit = isPartial ? fitOfPartial(clue, theCase) : fitOfWhole(clue, theCase);
    if (!fit) return [];
    const presumption = fact.certainty === 'presumed' ? (fact.inference ?? 'that this was fatal') : undefined;
    return {
      cause: fact.cause,
      reason: clue.ofMember ? `it lost ${memberName(fact)}: ${fact.reason}` : fact.reason,
      doubt: doubtOf(clue) ?? presumption ?? fit.doubt,
      facts: [fact],
      basis: fact.subject.pid === undefined || isPartial ? 'group' : 'process',
      killer: fact.by,
      signal: isPartial && theCase.ending && !theCase.ending.possibleSignal ? undefined : fact.signal,
      act: fact,
      routine: fact.routine,
      requester: fact.requester,
      trigger: fact.trigger ?? (fact.cause === 'oomd' ? { kind: 'memory-shortage' } : undefined),
    } satisfies Claim;
  });
}

/** Whether the recorder saw its end, and no signal from another process before it. */
export function wasSeenUnsignalled({ scene, moment, ending, clues }: Case): boolean {
  return (
    ending?.facts.some((end) => sourceOf(end).traces) === true &&
    witnessOf('signals', scene, moment, 'leadUp').source?.traces === true &&
    cluesOfKind(clues, 'signal').every(({ fact }) => isSelfSent(fact))
  );
}

/** A container's flags say what happened at some time in its run, and a better witness can show that it was not at the end. */
function isRefuted({ undated, certainty, subject, cause }: FactOf<'kill'>, theCase: Case): boolean {
  const { scene, moment } = theCase;
  if (undated)
    return witnessOf('kernel', scene, moment, 'noticed').source !== undefined && !hasOomKill(theCase);
  const isMark = cause === 'supervisor' && certainty === 'presumed' && subject.container && !subject.podUid;
  return Boolean(isMark) && (wasSeenUnsignalled(theCase) || wasOnlyReloaded(theCase));
}

/** Whether a request to reload is enough to explain why it is marked as stopped. */
function wasOnlyReloaded({ scene, moment, subject }: Case): boolean {
  const isNamed = ({ request }: Command): boolean => namesContainer(request, subject);
  const born = { time: subject.start, order: 0 };
  const reloads = allCommands(scene).filter(
    ({ request, start }) => request.isHarmless && !isAfter(born, start) && !isAfter(start, moment.at),
  );
  return reloads.some(isNamed) && !commandsAt(scene, moment).some(isNamed);
}

function hasOomKill({ clues, moment }: Case): boolean {
  return cluesOfKind(clues, 'kill').some(
    ({ fact }) =>
      fact.cause === 'kernel-oom' && !fact.undated && within(fact.at, moment.at, NEAR_MS, DELAYS.notice),
  );
}

/** The acts aimed at it, or at all of its group, shortly before its end. */
export function recentKills({ clues, moment }: Case): FactOf<'kill'>[] {
  const aimed = cluesOfKind(clues, 'kill').filter(({ fact, ofMember }) => !ofMember && !fact.partial);
  return aimed.map(({ fact }) => fact).filter((kill) => within(kill.at, moment.at, NEAR_MS, DELAYS.dying));
}

/** Whether the manager gave the run up because of an OOM kill in it, as OOMPolicy= makes it do. */
export function failedByOom({ clues }: Case): boolean {
  return cluesOfKind(clues, 'unit').some(({ fact }) => fact.result === 'oom-kill');
}

/** The kernel's OOM killer and systemd-oomd lead to the same result. */
export function failedByUnnamedOom(theCase: Case): boolean {
  return (
    failedByOom(theCase) &&
    !cluesOfKind(theCase.clues, 'kill').some(({ fact }) => ['kernel-oom', 'oomd'].includes(fact.cause))
  );
}

function fitOfWhole({ fact }: KillClue, theCase: Case): { doubt?: string } | undefined {
  const fatal = fact.certainty === 'fatal';
  // What the kernel does to one thread can leave the others running, to exit much later.
  const outlived =
    theCase.ending?.exitCode !== undefined && fact.by === undefined && fact.signal !== 'SIGKILL';
  return fitOf(
    {
      at: fact.at,
      signal: fact.signal,
      fatal: fatal && !outlived,
      namesPid: fact.subject.pid !== undefined,
      graceMs: fact.graceMs,
      lateMs: fact.lateMs,
    },
    theCase,
  );
}

/** A kill of some process in a group explains only an end that followed from it. */
function fitOfPartial({ fact, ofMember }: KillClue, theCase: Case): { doubt?: string } | undefined {
  const { ending, life, scene, moment } = theCase;
  // A busy runtime is seconds late with its event for the end, and a paste has no better clock.
  const isLate = life.group && life.subject.container && !ofMember && isPasted(fact);
  // A job ends only once srun and its script have noticed the loss.
  const patience = isJob(life) ? DELAYS.sibling : isLate ? DELAYS.notice : NEAR_MS;
  // Slurm's own verdict on the job and the kernel's kill inside it need no inference to meet.
  const isConfirmed =
    isJob(life) && ofMember && ofKind(life.facts, 'kill').some(({ cause }) => cause === fact.cause);
  if (!ending) {
    const { unit = '' } = life.subject;
    const isAncestor = unit.endsWith('.slice') || unit.startsWith('user@');
    // Either source would show the end of the unit's main process.
    const isWatched =
      witnessOf('daemons', scene, moment).source !== undefined ||
      (fact.subject.cgroup?.endsWith(`/system.slice/${unit}`) &&
        unit.endsWith('.service') &&
        witnessOf('signals', scene, moment).source?.traces);
    const outlived = (life.group === 'unit' && isWatched) || wentOnAfter(fact, theCase);
    if (
      !life.group ||
      isAncestor ||
      outlived ||
      (fact !== moment.beside && !within(fact.at, moment.at, NEAR_MS, patience))
    )
      return undefined;
    return isConfirmed ? {} : { doubt: 'that this ended the whole of it' };
  }
  if (ending.facts.some((end) => isCleanUpAfter(fact, end))) return undefined;
  if (!life.group && isAfter(fact.at, ending.at) && ending.signal !== 'SIGKILL') return undefined;
  const isMemoryKill = fact.cause === 'kernel-oom' || fact.cause === 'oomd';
  if (isMemoryKill && failedByOom(theCase) && within(fact.at, ending.at, NEAR_MS, DELAYS.dying)) {
    if (!life.group && isBystander(fact, theCase)) return undefined;
    return life.group || ending.signal === 'SIGTERM' ? {} : { doubt: 'that its end was part of this' };
  }
  const isPrompt = within(fact.at, ending.at, NEAR_MS, patience);
  if (!isPrompt || (ofMember && !life.group) || (isJob(life) && wentOnAfter(fact, theCase))) return undefined;
  if (!life.group) {
    // The kernel names each of its victims, so a notice without a name counts only where its log is missing.
    const isNamedElsewhere = scene
      .around('kill', moment, 'near')
      .some((kill) => kill.cause === fact.cause && kill.subject.pid !== undefined);
    const isUnexplained =
      ending.signal === 'SIGKILL' && !isNamedElsewhere && !witnessOf('kernel', scene, moment).source;
    return isMemoryKill && isUnexplained ? { doubt: 'that it was the process which was killed' } : undefined;
  }
  const passesItOn = ending.exitCode === 128 + (signalNumber(fact.signal ?? '') ?? NaN);
  const endsBadly = ending.exitCode !== 0 && (ending.signal ?? 'SIGKILL') === 'SIGKILL';
  if (isConfirmed && endsBadly) return {};
  return passesItOn || ((isMemoryKill || isJob(life)) && endsBadly)
    ? { doubt: 'that its end followed from this' }
    : undefined;
}

/** Whether a run was seen alive later, as when a job launched its next step. */
function wentOnAfter(kill: FactOf<'kill'>, { life }: Case): boolean {
  return life.facts.some(({ kind, at }) => kind === 'seen' && isAfter(at, kill.at));
}

/** A unit's stop runs commands of its own, and its other processes may finish their work first. */
function isBystander(kill: FactOf<'kill'>, { subject, ending, partner, clues }: Case): boolean {
  const wasSignalled = cluesOfKind(clues, 'signal').length > 0;
  return (
    isAfter({ time: subject.start, order: 0 }, kill.at) ||
    (ending?.exitCode === 0 && !partner && !wasSignalled)
  );
}

function memberName({ subject: { comm, pid } }: FactOf<'kill'>): string {
  return `${comm === undefined ? 'a process' : `its process ${comm}`} (pid ${pid})`;
}
