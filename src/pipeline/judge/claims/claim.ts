import type { Cause } from '../../../model/causes.ts';
import type { Actor, Fact, Requester, Subject } from '../../../model/fact.ts';
import type { WaitStatus } from '../../../model/signals.ts';
import type { Trigger } from '../../../model/trigger.ts';
import type { Ending } from '../ending.ts';
import type { FactOf } from '../facts.ts';

/** Positive evidence for one cause. With a doubt it is likely; without one, established. */
export interface Claim {
  cause: Cause;
  reason: string;
  /** The inferred link, as a clause that begins with "that". */
  doubt?: string;
  /** The act comes first. */
  facts: [Fact, ...Fact[]];
  /** How closely the evidence names this process; among likely claims the closest wins. */
  basis: 'process' | 'group' | 'status';
  killer?: Actor;
  /** The signal that was sent. */
  signal?: string;
  /** The record of the act, where there is one. */
  act?: FactOf<'kill' | 'signal'>;
  trigger?: Trigger;
  /** Who asked the supervisor. */
  requester?: Requester;
  /** The death that set this one off. */
  after?: { subject: Subject; ending: Ending; claim?: Claim };
  /** An ordinary stop, which nobody needs to be told about. */
  routine?: boolean;
}

/** The claim, with the death that set it off as its story. */
export function following(claim: Claim, first: NonNullable<Claim['after']>): Claim {
  return { ...claim, facts: [...claim.facts, ...first.ending.facts], after: first };
}

/** The signal or the exit code to report, never both. Where nobody saw a status, it is the signal that was sent. */
export function statusOf(ending: Ending | undefined, claim: Claim | undefined): WaitStatus {
  const sent = claim?.signal;
  const isExit = ending?.exitCode !== undefined && (sent === undefined || sent !== ending.possibleSignal);
  return isExit ? { exitCode: ending.exitCode } : { signal: ending?.signal ?? sent };
}
