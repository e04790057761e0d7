import { CAUSE_LABELS } from '../../model/causes.ts';
import type { Cause, Status } from '../../model/causes.ts';
import { distinct, firstDefined } from '../../model/collections.ts';
import type { Fact } from '../../model/fact.ts';
import { groupKey } from '../../model/groups.ts';
import { compareStamps } from '../../model/nearness.ts';
import { isTracer, sourceOf } from '../../model/sources.ts';
import type { Case } from './case.ts';
import { crash } from './causes/crash.ts';
import { hostDown } from './causes/host-down.ts';
import { kernelOom } from './causes/kernel-oom.ts';
import { kernelSignal } from './causes/kernel-signal.ts';
import { oomd } from './causes/oomd.ts';
import { peerSignal } from './causes/peer-signal.ts';
import type { CauseRule } from './causes/rule.ts';
import { selfExit } from './causes/self-exit.ts';
import { supervisor } from './causes/supervisor.ts';
import { traceToDecider } from './claims/chains.ts';
import type { Claim } from './claims/claim.ts';
import { claimsFromDismissals } from './claims/dismissals.ts';
import { afterFirstRank } from './claims/first-rank.ts';
import { claimsFromKills } from './claims/kills.ts';
import { afterMainsDeath, afterShimsDeath } from './claims/leftovers.ts';
import { claimsFromCommands, withRequester } from './claims/requests.ts';
import { afterSiblingsDeath } from './claims/siblings.ts';
import { claimsFromSignals } from './claims/signals.ts';
import { claimsFromStops } from './claims/stops.ts';

/** The order of the causes that nothing tells apart. */
const RULES: CauseRule[] = [kernelOom, oomd, peerSignal, supervisor, kernelSignal, crash, selfExit, hostDown];
const ACTS = [claimsFromKills, claimsFromSignals, claimsFromStops, claimsFromCommands, claimsFromDismissals];
const FIRST_DEATHS = [afterSiblingsDeath, afterMainsDeath, afterShimsDeath, afterFirstRank];
const BASES: Claim['basis'][] = ['process', 'group', 'status'];

export interface Ruling {
  cause: Cause;
  status: Status;
  reason: string;
  facts: Fact[];
}

export interface Judgement {
  /** The one cause that is established or likely, with all the evidence for it. */
  claim?: Claim;
  /** All eight, ranked. */
  rulings: Ruling[];
}

const judgements = new WeakMap<Case, Judgement>();

export function judge(theCase: Case): Judgement {
  const judgement = judgements.get(theCase) ?? weigh(theCase);
  judgements.set(theCase, judgement);
  return judgement;
}

function weigh(theCase: Case): Judgement {
  const acts = ACTS.flatMap((claimsFrom) => claimsFrom(theCase));
  const claims = (acts.length > 0 ? acts : RULES.flatMap((rule) => rule.presume?.(theCase) ?? []))
    .map((claim) => traceToDecider(claim, theCase))
    .sort((a, b) => strongestFirst(a, b, theCase));
  const best = claims[0] && withSupport(claims[0], claims, theCase);
  const claimOn = (sibling: Case): Claim | undefined => judge(sibling).claim;
  const traced = best && FIRST_DEATHS.reduce((claim, trace) => trace(claim, theCase, claimOn), best);
  const claim = traced && withNameInDoubt(withRequester(traced, theCase), theCase);
  const ranked = RULES.map((rule) => rulingOn(rule, claim, claims, theCase)).sort((a, b) => a.rank - b.rank);
  return { claim, rulings: ranked.map(({ ruling }) => ruling) };
}

function withNameInDoubt(claim: Claim, { life: { group, subject } }: Case): Claim {
  if (group !== 'containerName' || !subject.isNameInferred) return claim;
  const id = groupKey(subject, 'container');
  return {
    ...claim,
    doubt: `that ${subject.containerName} was container ${id}, which ended just then: no record keeps its name`,
  };
}

function strongestFirst(a: Claim, b: Claim, { ending }: Case): number {
  // The first fatal act is the killer. But with no end on record, a second order shows that the first failed.
  const direction = !ending && a.cause === b.cause ? -1 : 1;
  const isDoubted = (claim: Claim): number => Number(claim.doubt !== undefined);
  return (
    isDoubted(a) - isDoubted(b) ||
    Number(foundItAlive(b)) - Number(foundItAlive(a)) ||
    BASES.indexOf(a.basis) - BASES.indexOf(b.basis) ||
    Number(namesNoSender(a)) - Number(namesNoSender(b)) ||
    direction * compareStamps(a.facts[0].at, b.facts[0].at)
  );
}

function namesNoSender({ cause, killer }: Claim): boolean {
  return cause === 'peer-signal' && !killer;
}

/** The kernel logs a fault or picks an OOM victim only for a process that nothing else has doomed, and the recorder sees which signal was fatal. */
function foundItAlive({ act, basis }: Claim): boolean {
  const isKernels =
    act?.kind === 'kill' && ['kernel-oom', 'crash'].includes(act.cause) && !act.memory?.groupKill;
  const wasWatched = act?.kind === 'kill' && act.certainty === 'fatal' && isTracer(sourceOf(act));
  return (isKernels || wasWatched) && basis === 'process';
}

/** Adds what the other accounts of the same cause and killer know. */
function withSupport(best: Claim, claims: readonly Claim[], { ending }: Case): Claim {
  const allies = claims.filter(
    ({ cause, killer }) =>
      cause === best.cause &&
      (cause !== 'peer-signal' || (killer?.pid ?? best.killer?.pid) === best.killer?.pid),
  );
  // A killer's own account says why; a bare signal or stop does not.
  const teller = allies.find(
    ({ act, basis }) =>
      act?.kind === 'kill' &&
      act.cause === best.cause &&
      (act.by ?? act.memory ?? basis === 'process') &&
      !sourceOf(act).traces,
  );
  const [, ...others] = distinct([
    ...best.facts,
    ...allies.flatMap(({ facts }) => facts),
    ...(ending?.facts ?? []),
  ]);
  const killers = allies.flatMap(({ killer }) =>
    (killer && (killer.comm ?? best.killer?.comm) === best.killer?.comm) || killer?.pid === best.killer?.pid
      ? [killer]
      : [],
  );
  const told = best.act?.kind === 'kill' && !sourceOf(best.act).traces ? best : (teller ?? best);
  return {
    ...best,
    reason: told.reason,
    trigger: told.trigger ?? allies.find(({ trigger }) => trigger)?.trigger,
    facts: [best.facts[0], ...others],
    killer: best.killer && firstDefined(killers),
    signal: best.signal ?? allies.find(({ signal }) => signal)?.signal,
    routine:
      allies.some(({ routine }) => routine) &&
      !allies.some(({ act, routine }) => act?.kind === 'kill' && !routine),
  };
}

function rulingOn(
  rule: CauseRule,
  winner: Claim | undefined,
  claims: readonly Claim[],
  theCase: Case,
): { rank: number; ruling: Ruling } {
  const { cause } = rule;
  const ranked = (
    rank: number,
    status: Status,
    reason: string,
    facts: Fact[],
  ): { rank: number; ruling: Ruling } => ({ rank, ruling: { cause, status, reason, facts } });
  if (winner?.cause === cause) {
    return winner.doubt === undefined
      ? ranked(0, 'established', winner.reason, winner.facts)
      : ranked(0, 'likely', `${winner.reason}. Inferred: ${winner.doubt}`, winner.facts);
  }
  const standing = rule.weigh(theCase);
  const rival = claims.find((claim) => claim.cause === cause);
  if (standing.excluded && !rival) return ranked(4, 'excluded', standing.reason, standing.facts);
  if (winner && winner.doubt === undefined)
    return ranked(5, 'excluded', `${CAUSE_LABELS[winner.cause]} is established`, []);
  if (rival) return ranked(1, 'not-established', `it also fits that ${rival.reason}`, rival.facts);
  return ranked(standing.suspected ? 2 : 3, 'not-established', standing.reason, standing.facts);
}
