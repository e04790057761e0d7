import { differ } from '../../../model/collections.ts';
import { groupKey } from '../../../model/groups.ts';
import { isSluid } from '../../writers/cgroup-path.ts';
import type { Case } from '../case.ts';
import { failedByUnnamedOom } from '../claims/kills.ts';
import { witnessOf } from '../coverage/witnesses.ts';
import { cluesOfKind } from '../ending.ts';
import { isJob, ofKind } from '../facts.ts';
import type { FactOf } from '../facts.ts';
import {
  disquietingNote,
  earlierShortage,
  excluded,
  firmEnding,
  howItEnded,
  NO_END,
  open,
  suspected,
} from './rule.ts';
import type { CauseRule } from './rule.ts';

export const kernelOom: CauseRule = {
  cause: 'kernel-oom',
  weigh(theCase) {
    const { scene, moment, clues } = theCase;
    if (failedByUnnamedOom(theCase))
      return suspected("systemd gives 'oom-kill' as the result, but not which killer it was");
    const counters = cluesOfKind(clues, 'oom-counters')[0]?.fact;
    const unmoved = (['machine', 'cgroup'] as const).find(
      (scope) => counters?.[scope] && counters[scope].before === counters[scope].after,
    );
    if (counters && unmoved)
      return excluded(`the ${unmoved}'s OOM kill counter did not move while it ran`, counters);

    const ending = firmEnding(theCase);
    // A wrapper's 137 is its child's SIGKILL, and the run ended of that.
    // srun exits 1 for a task that ran out of memory.
    const passesOnSigkill = isJob(theCase.life)
      ? Boolean(ending?.exitCode)
      : theCase.life.group !== undefined && ending?.exitCode === 137;
    const inItsGroup = cluesOfKind(clues, 'kill').find(
      ({ fact }) => fact.cause === 'kernel-oom' && nearKills(theCase).includes(fact),
    );
    if (inItsGroup) return suspected('the OOM killer struck in its group at that moment', inItsGroup.fact);
    if (ending && ending.signal !== 'SIGKILL' && !passesOnSigkill) {
      return excluded(
        `it ${howItEnded(ending)}, and the OOM killer uses SIGKILL`,
        ...ending.facts.slice(0, 1),
      );
    }

    const witness = witnessOf('kernel', scene, moment);
    const neighbour = nearKills(theCase).find(
      (kill) => (witness.gap || kill.subject.pid !== undefined) && !isUnrelated(kill, theCase),
    );
    if (neighbour)
      return suspected(
        'the OOM killer struck at that moment, though no record ties it to this process',
        neighbour,
      );
    const container = theCase.life.group && groupKey(theCase.subject, 'container');
    // A runtime on a host that is short of memory is slow to log an end.
    const inContainer = scene
      .around('kill', moment, 'noticed')
      .find(
        (kill) =>
          kill.cause === 'kernel-oom' && container && groupKey(kill.subject, 'container') === container,
      );
    if (inContainer) return open('the OOM killer struck in it a few seconds from its end', inContainer);
    const note = disquietingNote(theCase, 'oom-trouble');
    if (note) return open('a line near the death may be about it', note);
    if (!theCase.ending) return open(witness.gap ?? `no OOM kill names it, but ${NO_END}`);
    if (witness.gap !== undefined) {
      return counters
        ? open(
            `the OOM kill counter moved while it ran, which names no process, and ${witness.gap}`,
            counters,
          )
        : open(witness.gap);
    }
    if (theCase.ending.doubt) return open('no OOM kill names it, but the time of its end is inferred');
    return (
      earlierShortage(theCase) ??
      excluded(
        `${witness.source.observer ?? 'the kernel log'} covers that moment and shows no OOM kill of it`,
      )
    );
  },
};

function nearKills({ scene, moment }: Case): FactOf<'kill'>[] {
  return scene.around('kill', moment, 'near').filter(({ cause }) => cause === 'kernel-oom');
}

/** Processes that share the victim's memory die with it, unlogged: its parent or child, or the owner of a thread. */
function isUnrelated(kill: FactOf<'kill'>, { scene, subject, life }: Case): boolean {
  const victimLife = scene.processOf(kill);
  const victim = victimLife?.subject ?? kill.subject;
  if (kill.subject.pid === undefined)
    return differ(victim.unit, subject.unit) && !victim.unit?.endsWith('.slice');
  if (victim.ppid === subject.pid && subject.pid !== undefined) return false;
  if (victim.pid === subject.ppid) return false;
  const isOtherJob = differ(victim.job, subject.job) && isSluid(victim.job) === isSluid(subject.job);
  if (isOtherJob || differ(groupKey(victim, 'container'), groupKey(subject, 'container'))) return true;
  if (differ(victim.cgroup, subject.cgroup) || differ(victim.uid, subject.uid)) return true;
  if (life.group === 'unit' && victim.cgroup !== undefined)
    return !victim.cgroup.split('/').includes(subject.unit ?? '');
  const endedOnItsOwn = ofKind(victimLife?.facts ?? [], 'ended').length > 0;
  return endedOnItsOwn && victim.ppid !== undefined && subject.ppid !== undefined;
}
