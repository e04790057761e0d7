import { distinct } from '../../model/collections.ts';
import { spanAsked } from '../../model/dossier.ts';
import type { Question } from '../../model/dossier.ts';
import { pidOf, withoutStep } from '../../model/targets.ts';
import { ALL_TIME, DAY, HOUR, MINUTE, widen } from '../../model/time.ts';
import type { Span } from '../../model/time.ts';
import { DELAYS } from '../../model/windows.ts';
import { caseOf } from '../judge/case.ts';
import type { Case } from '../judge/case.ts';
import { allCommands } from '../judge/commands.ts';
import { deathMark } from '../judge/facts.ts';
import { hasCause, matchesOf } from '../judge/matches.ts';
import type { Scene } from '../judge/scene.ts';
import type { Query, Step } from '../sources/store.ts';
import type { Inquiry } from './inquiry.ts';
import { readAround, surroundings } from './plan.ts';
import { followPod } from './pod-ids.ts';

/** With --cause, this many of the latest matches are examined. */
const MOST_CANDIDATES = 25;
/** A longer span is not read whole, so its silence excludes nothing. */
const LONGEST_SILENCE = 6 * HOUR;

/** Finds the target of a question, and has the planner read around it. */
export async function locate(question: Question, inquiry: Inquiry): Promise<void> {
  const range = question.range ? widen(question.range, HOUR) : ALL_TIME;
  await inquiry.ask(searches(question, range, 'quick'));
  await followPod(question, inquiry, range);
  // Searching text is slow, and only a later death than the indexes found could change the answer.
  const [latest] = matchesOf(await inquiry.scene(), question);
  const known = latest && deathMark(latest.life)?.at.time;
  const isSettled = known && question.at === undefined && !question.causes;
  await inquiry.ask([
    ...(isSettled ? surroundings(known) : []),
    ...searches(question, isSettled ? { ...range, earliest: known.earliest - HOUR } : range, 'rest'),
  ]);
  await inquiry.ask(aroundLastStop(await inquiry.scene(), question));
  const cases = await readAround(inquiry, (scene) => candidatesOf(scene, question));
  const asked = cases.length === 0 && spanAsked(question);
  if (!asked) return;
  const isShort = question.range && asked.latest - asked.earliest <= LONGEST_SILENCE;
  await inquiry.ask(
    isShort
      ? surroundings(asked)
      : [
          { kind: 'deaths', routine: false, range: asked },
          { kind: 'landmarks', range: asked },
        ],
  );
}

/** The name of a container that has been removed may be left only in the command that stopped it. */
function aroundLastStop(scene: Scene, question: Question): Query[] {
  const times = allCommands(scene)
    .filter(({ request }) => request.of === 'container' && request.targets.includes(question.target))
    .flatMap(({ start }) => start.time ?? []);
  const last = times.sort((a, b) => a.latest - b.latest).at(-1);
  return last ? surroundings(widen(last, 0, DELAYS.notice)) : [];
}

function searches(question: Question, range: Span, step: Step): Query[] {
  const { target, at } = question;
  // Stores keep only the newest mentions, which may all lie after the time asked about.
  const ends = distinct([range.latest, ...(at === undefined ? [] : [at + MINUTE, at + DAY])]);
  const pid = pidOf(question);
  const what =
    pid === undefined
      ? ({ kind: 'name', name: withoutStep(target) } as const)
      : ({ kind: 'pid', pid } as const);
  return ends
    .filter((end) => end <= range.latest)
    .map((latest) => ({ ...what, step, range: { ...range, latest } }));
}

/** The matches up to the first that has a wanted cause. */
function candidatesOf(scene: Scene, question: Question): Case[] {
  const candidates = matchesOf(scene, question)
    .slice(0, question.causes ? MOST_CANDIDATES : 1)
    .map(({ life }) => caseOf(life, scene));
  const wanted = candidates.findIndex((theCase) => hasCause(theCase, question));
  return candidates.slice(0, wanted < 0 ? undefined : wanted + 1);
}
