import type { Question } from '../../model/dossier.ts';
import type { Life } from '../../model/life.ts';
import { compareStamps } from '../../model/nearness.ts';
import { recordKey } from '../../model/record.ts';
import { TARGET_KINDS, TARGETS, withoutStep } from '../../model/targets.ts';
import { caseOf } from './case.ts';
import type { Case } from './case.ts';
import { deathMark, lastFact, ofKind } from './facts.ts';
import { judge } from './judge.ts';
import { mainOf } from './lives/main-links.ts';
import { processOfThread } from './lives/threads.ts';
import type { Moment, Scene } from './scene.ts';

/** Every death in a scene, once each and oldest first. A run counts only where no process stands for it. */
export function deathsIn(scene: Scene, isWanted: (moment: Moment) => boolean = () => true): Case[] {
  const processes = scene.processes.filter((life) => !processOfThread(life, scene));
  const runs = [...scene.runs(), ...stepsCutShort(scene)].filter(
    (run) =>
      deathMark(run) &&
      !mainOf(run, scene) &&
      (run.facts.some(({ kind }) => kind === 'ended') || ofKind(run.memberFacts, 'kill').length === 0),
  );
  return [...processes, ...runs]
    .map((life) => caseOf(life, scene))
    .filter((theCase) => isWanted(theCase.moment) && (theCase.ending ?? judge(theCase).claim))
    .sort((a, b) => compareStamps(a.moment.at, b.moment.at));
}

/** A job stands for its steps, but it may go on to succeed after one of them has reached a limit of its own. */
function stepsCutShort(scene: Scene): Life[] {
  const hasLimit = ({ facts }: Life): boolean =>
    ofKind(facts, 'kill').some(({ trigger }) => trigger?.kind === 'time-limit');
  return [...scene.runsBy('jobStep')].flatMap(([step, runs]) => {
    const jobs = scene.runsBy('job').get(withoutStep(step)) ?? [];
    return jobs.length === 0 || jobs.some(hasLimit) ? [] : runs.filter(hasLimit);
  });
}

/** The question whose answer is this very life. */
export function questionFor(life: Life): Question {
  const anchor = recordKey((deathMark(life) ?? lastFact(life)).records[0]);
  const { group, subject } = life;
  if (!group) return { kind: 'pid', target: String(subject.pid ?? subject.innerPid), anchor };
  const kind = TARGET_KINDS.find((each) => TARGETS[each].groups?.[group]);
  return { kind, target: subject[group] ?? '', anchor };
}
