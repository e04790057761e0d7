import { isAfter } from '../../../model/nearness.ts';
import { NEAR_MS } from '../../../model/windows.ts';
import type { Case } from '../case.ts';
import { commandsAt } from '../commands.ts';
import { witnessOf } from '../coverage/witnesses.ts';
import type { Claim } from './claim.ts';

/** Where nothing records signals, sudo still logs a `kill` of the very pid, with the signal that it then died of. */
export function claimsFromSudoKills({ scene, moment, subject, ending }: Case): Claim[] {
  const signal = ending?.signal ?? ending?.possibleSignal;
  if (!signal || subject.pid === undefined || witnessOf('signals', scene, moment).source) return [];
  return commandsAt(scene, moment)
    .filter(
      ({ request, fact, start, end = start }) =>
        fact.kind === 'sudo' &&
        request.signal === signal &&
        request.targets.includes(String(subject.pid)) &&
        !isAfter(moment.at, end, NEAR_MS),
    )
    .map(({ by, fact }) => ({
      cause: 'peer-signal',
      reason: `sudo logged a command that sends it ${signal}, and it died of that signal at once`,
      doubt: "that this command's signal was the fatal one",
      facts: [fact],
      basis: 'status',
      killer: { comm: 'kill', commandLine: by.command, loginUid: by.uid },
      signal,
    }));
}
