import { isFaultSignal } from '../../../model/signals.ts';
import { printedOf } from '../claims/first-rank.ts';
import { sudosNaming } from '../commands.ts';
import { excluded, firmEnding, howItEnded, NO_END, open, statusClaim, type CauseRule } from './rule.ts';

export const crash: CauseRule = {
  cause: 'crash',
  presume(theCase) {
    const { ending } = theCase;
    // A `sudo kill` of its pid accuses nobody, but leaves no room to presume that nothing was sent.
    const isNamed = sudosNaming(theCase, 'noticed').some(({ words }) =>
      words.some((word) => /\bkill$/.test(word)),
    );
    if (!ending || isNamed) return undefined;
    if (isFaultSignal(ending.signal)) {
      return statusClaim(
        'crash',
        ending,
        `it ${howItEnded(ending)}`,
        'that nobody sent the signal: a sent one would look the same',
      );
    }
    if (isFaultSignal(ending.possibleSignal)) {
      const { exitCode, possibleSignal: signal } = ending;
      const reason = `its status was ${exitCode}, which is how a ${signal} is passed on`;
      const claim = statusClaim(
        'crash',
        ending,
        reason,
        `that it did not exit with ${exitCode} itself, and that nobody sent the signal`,
      );
      return claim && { ...claim, signal };
    }
    const dumpedCore = ending.facts.some(
      (fact) =>
        (fact.kind === 'ended' && fact.coreDumped) || (fact.kind === 'unit' && fact.result === 'core-dump'),
    );
    const isStatusUnknown = (ending.signal ?? ending.exitCode) === undefined;
    return dumpedCore && isStatusUnknown
      ? statusClaim(
          'crash',
          ending,
          'it dumped core',
          'that the signal was a fault: the record does not name it',
        )
      : undefined;
  },
  weigh(theCase) {
    const ending = firmEnding(theCase);
    const passesOnFault = theCase.life.group !== undefined && (ending?.exitCode ?? 0) > 128;
    if (ending?.exitCode !== undefined && printedOf(theCase)?.mayBeCrash)
      return open('its runtime ends it with an exit code after a fault too');
    if (ending && !isFaultSignal(ending.signal) && !passesOnFault) {
      return excluded(`it ${howItEnded(ending)}, which is no fault`, ...ending.facts.slice(0, 1));
    }
    return open(
      theCase.ending
        ? 'no fault line or core dump settles it'
        : `no fault or core dump names it, but ${NO_END}`,
    );
  },
};
