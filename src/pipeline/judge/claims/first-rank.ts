import type { Printed } from '../../../model/fact.ts';
import { caseOf } from '../case.ts';
import type { Case } from '../case.ts';
import { following } from './claim.ts';
import type { Claim } from './claim.ts';

/** What a job's own output adds to a death, if it tells of it. */
export function printedOf({ clues }: Case): Printed | undefined {
  return clues.flatMap(({ fact, ofGroup, ofMember }) =>
    'printed' in fact && !ofGroup && !ofMember ? (fact.printed ?? []) : [],
  )[0];
}

/** The death that a launcher says this one only followed. */
export function firstDeathOf(theCase: Case): Case | undefined {
  const { scene } = theCase;
  const first = printedOf(theCase)?.first;
  // The scene's facts are copies, which still share this part.
  const fact =
    first &&
    scene
      .around(first.kind, { at: first.at, beside: first }, 'near')
      .find(({ printed }) => printed === first.printed);
  const life = fact && (scene.processOf(fact) ?? scene.runsWith([fact])[0]);
  // A process that stands for its whole job follows nothing.
  return life && life !== theCase.life && life !== theCase.partner?.life ? caseOf(life, scene) : undefined;
}

/** When a launcher ends a rank because another died, that other death is the story. */
export function afterFirstRank(
  claim: Claim,
  theCase: Case,
  claimOn: (first: Case) => Claim | undefined,
): Claim {
  const first = claim.trigger?.kind === 'sibling' ? firstDeathOf(theCase) : undefined;
  if (!first?.ending) return claim;
  return following(claim, { subject: first.subject, ending: first.ending, claim: claimOn(first) });
}
