import { isAfter } from '../../../model/nearness.ts';
import { passedOnSignal } from '../../../model/signals.ts';
import { NEAR_MS } from '../../../model/windows.ts';
import type { Case } from '../case.ts';
import { shutdownUnderWay } from '../claims/chains.ts';
import { recentKills } from '../claims/kills.ts';
import { deliveredSignals } from '../claims/signals.ts';
import { witnessOf } from '../coverage/witnesses.ts';
import { cluesOfKind } from '../ending.ts';
import { isFinalStep, isSelfSent } from '../facts.ts';
import { disquietingNote, excluded, firmEnding, howItEnded, NO_END, open, statusClaim } from './rule.ts';
import type { CauseRule } from './rule.ts';

/** Sent by a terminal or by PID 1, where audit cannot see. */
const UNSEEN_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGPIPE', 'SIGTERM'];

export const selfExit: CauseRule = {
  cause: 'self-exit',
  presume(theCase) {
    const { ending } = theCase;
    if (!ending || ending.signal || ending.possibleSignal || ending.caught) return undefined;
    if (ending.exitCode !== undefined)
      return statusClaim('self-exit', ending, `it ${howItEnded(ending)}`, signalMayHaveComeFirst(theCase));
    // A one-shot job fails on any signal, so one that finished had exited.
    const step = cluesOfKind(theCase.clues, 'unit').find(
      ({ fact, ofGroup }) => !ofGroup && (fact.result === 'exit-code' || fact.step === 'finished'),
    )?.fact;
    const reason =
      step?.step === 'finished' ? 'its unit ran to its end' : 'its unit failed with an exit code';
    return step && statusClaim('self-exit', ending, reason, 'that no signal came first');
  },
  weigh(theCase) {
    const ending = firmEnding(theCase);
    if (ending?.signal)
      return excluded(`it did not exit: it ${howItEnded(ending)}`, ...ending.facts.slice(0, 1));
    const { exitCode, possibleSignal } = theCase.ending ?? {};
    if (possibleSignal) return open(`status ${exitCode} may be an exit code, or stand for ${possibleSignal}`);
    if (exitCode !== undefined) return open('it exited, but seemingly in reply to something else');
    return open(theCase.ending ? 'no record is sure of its exit status' : NO_END);
  },
};

/** A process that catches a signal exits like any other, so an exit is its own only where signals were watched. */
function signalMayHaveComeFirst(theCase: Case): string | undefined {
  const { scene, moment, subject, ending } = theCase;
  const witness = witnessOf('signals', scene, moment);
  if (witness.gap !== undefined) return `that no signal came first: ${witness.gap}`;
  const earlier = deliveredSignals(theCase).findLast(
    ({ fact }) => !isSelfSent(fact) && fact.signal !== 'SIGKILL',
  )?.fact;
  if (earlier) return `that it was not still answering the ${earlier.signal} sent earlier`;
  if (subject.pid === undefined) return 'that no signal came first: its pid is not known';
  if (theCase.life.group && theCase.partner?.inference) return theCase.partner.inference;
  if (recentKills(theCase).length > 0 || disquietingNote(theCase, 'unknown-kill'))
    return 'that no signal came first';
  if (witness.source.traces) return undefined;

  const named = passedOnSignal(ending?.exitCode) ?? '';
  if (UNSEEN_SIGNALS.includes(named))
    return `that the code does not pass on a ${named} which audit cannot see`;
  const managerGap = witnessOf('daemons', scene, moment).gap;
  if (managerGap !== undefined) return `that systemd did not signal it: ${managerGap}`;
  const steps = scene
    .around('unit', moment, 'leadUp')
    .filter((step) => (subject.unit ?? step.subject.unit) === step.subject.unit);
  const finished = steps.filter((step) => isFinalStep(step) && isAfter(moment.at, step.at, NEAR_MS));
  const isStopping = steps.some(
    (step) => step.step === 'stopping' && !finished.some((end) => end.subject.unit === step.subject.unit),
  );
  const managerActed = scene
    .around('kill', moment, 'near')
    .some(
      (kill) => kill.subject.pid === undefined && (subject.unit ?? kill.subject.unit) === kill.subject.unit,
    );
  return isStopping || managerActed || shutdownUnderWay(scene, moment)
    ? 'that it was not in a unit which was being stopped'
    : undefined;
}
