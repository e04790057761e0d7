import type { Subject } from '../../../model/fact.ts';
import { compareStamps, isAfter } from '../../../model/nearness.ts';
import { isTerminating } from '../../../model/signals.ts';
import { caseOf } from '../case.ts';
import type { Case } from '../case.ts';
import { ofKind } from '../facts.ts';
import { following } from './claim.ts';
import type { Claim } from './claim.ts';
import { SHELLS } from './relays.ts';
import { stopUnderWay } from './stops.ts';

const SERVICE_MANAGERS = ['systemd', 'supervisord', 'slurmstepd'];

/** A parent that ends its other children after one has died is their supervisor, and that death is the story. */
export function afterSiblingsDeath(
  claim: Claim,
  theCase: Case,
  claimOn: (sibling: Case) => Claim | undefined,
): Claim {
  const { act } = claim;
  const { scene, subject, life } = theCase;
  const isByParent =
    act?.kind === 'signal' && act.sender.pid !== undefined && act.sender.pid === subject.ppid;
  // At a shell's prompt, one command has nothing to do with the next. A service manager's children are no team either.
  const isLoose =
    subject.ppid === 1 ||
    (subject.jobStep === undefined &&
      [...SHELLS, ...SERVICE_MANAGERS].includes(act?.kind === 'signal' ? (act.sender.comm ?? '') : ''));
  if (!isByParent || isLoose || (claim.trigger?.kind ?? 'sibling') !== 'sibling') return claim;
  // A server that is being stopped ends its children whatever became of the others.
  if (stopUnderWay(theCase, act.at)) return claim;
  // A worker that replaced a dead one was not there to be ended for it.
  const born = { time: subject.start, order: 0 };
  const first = scene
    .deadAround({ at: act.at, beside: act }, 'siblings')
    .filter((other) => other !== life && other.subject.ppid === subject.ppid)
    .map((other) => caseOf(other, scene))
    .filter(
      (other) =>
        !mayBeEndedBy(other, act.sender.pid) &&
        hasFailed(other, subject) &&
        (!subject.start || isAfter(other.moment.at, born)) &&
        !isAfter(other.moment.at, act.at),
    )
    // Many a worker exits with an error and nothing follows, but a parent always minds a death by a signal.
    .sort(
      (a, b) =>
        Number(!a.ending?.signal) - Number(!b.ending?.signal) || compareStamps(a.moment.at, b.moment.at),
    )[0];
  if (!first?.ending) return claim;
  const parent = act.sender.comm ?? 'its parent';
  return {
    ...following(claim, { subject: first.subject, ending: first.ending, claim: claimOn(first) }),
    cause: 'supervisor',
    reason: `${parent} sent it ${act.signal} after another of its children had died`,
    doubt:
      claim.doubt ??
      (claim.cause === 'supervisor' ? undefined : `that the other death was why ${parent} acted`),
    killer: claim.killer ?? act.sender,
    trigger: { kind: 'sibling' },
    routine: false,
  };
}

/** A pool signals all of its workers, also the one that has just died of something else. */
function mayBeEndedBy({ life, ending }: Case, pid: number | undefined): boolean {
  return ofKind(life.facts, 'signal').some(
    ({ sender, signal }) =>
      sender.pid === pid && isTerminating(signal) && (ending?.signal ?? signal) === signal,
  );
}

/** A parent's helpers exit with errors all the time, so an exit counts only for a namesake. */
function hasFailed({ ending, subject }: Case, sibling: Subject): boolean {
  if (ending?.signal) return ending.signal !== 'SIGPIPE';
  return Boolean(ending?.exitCode) && subject.comm === sibling.comm;
}
