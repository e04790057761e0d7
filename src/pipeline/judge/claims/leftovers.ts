import { isAfter, within } from '../../../model/nearness.ts';
import { DELAYS } from '../../../model/windows.ts';
import { caseOf } from '../case.ts';
import type { Case } from '../case.ts';
import { mainOf } from '../lives/main-links.ts';
import { runsHolding } from '../lives/main-process.ts';
import { following } from './claim.ts';
import type { Claim } from './claim.ts';

/** containerd ends a container whose shim has died, and that death is the story. */
export function afterShimsDeath(
  claim: Claim,
  { scene, subject, moment }: Case,
  claimOn: (shim: Case) => Claim | undefined,
): Claim {
  const id = subject.sandbox ?? subject.container;
  if (claim.cause !== 'supervisor' || claim.trigger || id === undefined) return claim;
  const shim = scene
    .deadAround(moment, 'noticed')
    .filter(({ subject: { comm, commandLine } }) => comm === 'containerd-shim' && commandLine?.includes(id))
    .map((life) => caseOf(life, scene))
    .find(({ ending }) => ending?.signal && !isAfter(ending.at, claim.facts[0].at));
  if (!shim?.ending) return claim;
  return {
    ...following(claim, { subject: shim.subject, ending: shim.ending, claim: claimOn(shim) }),
    reason: 'containerd ended it because the shim that ran it had died',
    trigger: { kind: 'leftover' },
  };
}

/** systemd ends what is left of a service whose main process has died, and that death is the story. */
export function afterMainsDeath(
  claim: Claim,
  { scene, life, subject, partner }: Case,
  claimOn: (main: Case) => Claim | undefined,
): Claim {
  if (claim.trigger?.kind !== 'leftover' || life.group || partner || !subject.unit?.endsWith('.service'))
    return claim;
  const run = runsHolding(life, scene).find(({ group }) => group === 'unit');
  const main = run && caseOf(mainOf(run, scene)?.life ?? run, scene);
  const [act] = claim.facts;
  if (!main?.ending?.signal || !within(main.ending.at, act.at, 0, DELAYS.notice)) return claim;
  const first = claimOn(main);
  // A stop that ended the main process is itself the story.
  if (first?.cause === 'supervisor' || first?.cause === 'host-down') return claim;
  return following(claim, { subject: main.subject, ending: main.ending, claim: first });
}
