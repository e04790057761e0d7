import type { LifeFact } from '../../model/life.ts';
import { isAfter } from '../../model/nearness.ts';
import type { Stamp } from '../../model/record.ts';
import { passedOnSignal } from '../../model/signals.ts';
import { isPasted } from '../../model/sources.ts';
import { isFatalAct, isFinalStep, type FactOf, type Kind } from './facts.ts';

/** A fact that bears on a life. */
export interface Clue<F = LifeFact> {
  fact: F;
  /** The step that ties it to this life, where no record does. */
  inference?: string;
  /** It is about a group that this process was only a member of. */
  ofGroup?: boolean;
  /** It is about another process in the same group. */
  ofMember?: boolean;
}

/** How and when a life ended, whatever the cause. */
export interface Ending {
  at: Stamp;
  signal?: string;
  exitCode?: number;
  /** The signal that the exit code may stand for, where its observer cannot tell the two apart. */
  possibleSignal?: string;
  /** It said that it was exiting in answer to this signal. */
  caught?: string;
  /** Someone saw the end; otherwise it follows from a fatal act. */
  observed: boolean;
  /** Why the status is not certain enough to exclude a cause by. */
  doubt?: string;
  /** Another record gives it an ordinary exit. */
  isContested?: boolean;
  /** Nobody saw it end: it was found gone, together with its launcher. */
  vanished?: true;
  facts: LifeFact[];
}

export function cluesOfKind<K extends Kind>(clues: readonly Clue[], kind: K): Clue<FactOf<K> & LifeFact>[] {
  return clues.filter((clue): clue is Clue<FactOf<K> & LifeFact> => clue.fact.kind === kind);
}

/** Why a clue cannot establish anything, if it cannot. */
export function doubtOf({ fact, inference }: Clue): string | undefined {
  if (fact.records[0].forgeable)
    return `that the line is genuine: ${isPasted(fact) ? 'nothing shows who wrote it' : "any user can write to syslog's files"}`;
  return inference ?? (fact.kind === 'ended' ? fact.printed?.inference : undefined);
}

export function endingOf(all: readonly Clue[]): Ending | undefined {
  const clues = all
    .filter((clue) => !clue.ofMember)
    .toSorted((a, b) => Number(!!doubtOf(a)) - Number(!!doubtOf(b)));

  const acts = clues.filter((clue) => isFatalAct(clue.fact) && !clue.ofGroup);
  const allEnds = cluesOfKind(clues, 'ended');
  const isSignalled = acts.some((act) => !doubtOf(act)) || allEnds.some(({ fact }) => fact.signal);
  // A unit goes on after a failed ExecReload=, and for a while after a failed ExecStop=.
  const isOver = clues.some(({ fact }) => isFinalStep(fact) || isPasted(fact));
  const counted = allEnds.filter(({ fact }) => isOver || !fact.control);
  const ends = counted.filter(({ fact }) => !(fact.mayHideSignal && isSignalled));
  const ofMain = ends.filter(({ fact }) => !fact.control);
  const hasStatus = ({ fact }: Clue<FactOf<'ended'>>): boolean =>
    (fact.signal ?? fact.exitCode) !== undefined;
  const status =
    ofMain.find((clue) => hasStatus(clue) && !clue.fact.codeMayBeSignal) ??
    ofMain.find(hasStatus) ??
    (acts.length === 0 ? ends.find(hasStatus) : undefined);
  if (status) {
    const { signal, exitCode, codeMayBeSignal } = status.fact;
    const agreeing = ends.filter(
      ({ fact }) => fact.control === status.fact.control && (fact.signal ?? signal) === signal,
    );
    const facts = [...new Set([status, ...agreeing].map(({ fact }) => fact))];
    const possibleSignal = codeMayBeSignal ? passedOnSignal(exitCode) : undefined;
    // A runtime may take seconds to log the end that emptied the container's cgroup.
    const emptied = clues.filter(
      ({ fact, ofGroup }) => isFinalStep(fact) && fact.subject.container && !ofGroup,
    );
    return {
      at: bestStamp([...facts, ...emptied.map(({ fact }) => fact)]),
      caught: agreeing.find(({ fact }) => fact.caught)?.fact.caught,
      signal,
      exitCode,
      possibleSignal,
      observed: true,
      doubt: doubtOf(status),
      facts,
    };
  }

  // Whatever else was sent, a SIGKILL that found it alive shows that it had survived.
  const act = acts.find(({ fact }) => isFatalAct(fact) && fact.signal === 'SIGKILL') ?? acts[0];
  const wasLeftRunning = cluesOfKind(clues, 'seen').some(({ fact }) => fact.survivedKill);
  const seen = ofMain[0] ?? clues.find((clue) => isFinalStep(clue.fact) && !clue.ofGroup && !wasLeftRunning);
  const basis = act ?? seen;
  if (!basis) return undefined;
  const facts = [basis, ...(act && seen ? [seen] : [])].map(({ fact }) => fact);
  const signal = isFatalAct(basis.fact) ? basis.fact.signal : undefined;
  const overruled =
    counted.length > ends.length
      ? 'that the exit code 0 in accounting is only that of its first thread'
      : undefined;
  return {
    at: bestStamp(facts),
    signal,
    observed: seen !== undefined,
    doubt: doubtOf(basis) ?? overruled,
    isContested: overruled !== undefined,
    facts,
  };
}

/** The earliest sighting, since some observers report late; among those that overlap, the most precise. */
function bestStamp(facts: readonly LifeFact[]): Stamp {
  const width = ({ time }: Stamp): number => (time ? time.latest - time.earliest : Infinity);
  return facts
    .map(({ at }) => at)
    .reduce((best, at) => (isAfter(best, at) || (!isAfter(at, best) && width(at) < width(best)) ? at : best));
}
