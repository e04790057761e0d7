import { once } from '../../model/collections.ts';
import type { LogRecord } from '../../model/record.ts';
import { sourceOf } from '../../model/sources.ts';
import { ALL_TIME, overlaps } from '../../model/time.ts';
import type { Span } from '../../model/time.ts';
import { DELAYS } from '../../model/windows.ts';
import { knownName } from '../describe/known-name.ts';
import { reportOn } from '../describe/report.ts';
import { isAbnormal } from '../judge/abnormal.ts';
import type { Case } from '../judge/case.ts';
import { deathsIn, questionFor } from '../judge/deaths.ts';
import { deathMark, lastFact } from '../judge/facts.ts';
import { endsRun, firstDeaths } from '../judge/incidents.ts';
import { judge } from '../judge/judge.ts';
import { fitsFilters } from '../judge/matches.ts';
import type { Scene } from '../judge/scene.ts';
import { clustersOf, lacksMark, recordsAt } from './clusters.ts';
import type { Finding } from './explain.ts';
import { coverageOf, Inquiry } from './inquiry.ts';
import type { ThinnedMarks } from './marks.ts';
import type { OpenHost } from './open-hosts.ts';
import { readAround, surroundings } from './plan.ts';

/** Of the deaths just before a cluster, this many are tried as the first of an incident within it. */
const MOST_EARLIER = 100;

export interface DeathSearch {
  range?: Span;
  /** Routine ends too. */
  routine?: boolean;
  newestFirst?: boolean;
  onProgress?: (done: number, total: number) => void;
}

/** One death, explained as `explain` would. It holds on to all the records around it. */
export interface Death extends Finding {
  theCase: Case;
  /** The records that are about this very life. The first is the one that dates its end. */
  records: [LogRecord, ...LogRecord[]];
  /** What its owner calls it. */
  name: string;
  /** It is the end of a unit or other group, and not merely of a process within one. */
  endsRun: boolean;
  /** The same for all the deaths of one incident, within one reading of the logs. */
  incident: string;
  /** It set its incident off. */
  isFirst: boolean;
}

/** The deaths near some moments, or without those all of them. Neighbours come in one batch, oldest first. */
export async function* deathsAround(
  host: OpenHost,
  thinned: ThinnedMarks | undefined,
  search: DeathSearch,
): AsyncGenerator<{ deaths: Death[]; isLast: boolean }> {
  const { routine = false, range = ALL_TIME } = search;
  const { times, floods = [] } = thinned ?? {};
  const skipped = floods.map((flood) => flood.range);
  // A small text is held whole, and has no extent to be searched by.
  const isHeldWhole = (await coverageOf(host)).every(
    (each) => sourceOf(each).trust !== 'proven' && each.spans.length === 0 && !each.extent,
  );
  const clusters = times ? clustersOf(times, skipped, isHeldWhole) : [undefined];
  const strays = once(() => recordsAt(host, times ?? []));
  for (const [index, cluster] of (search.newestFirst ? clusters.toReversed() : clusters).entries()) {
    search.onProgress?.(index, clusters.length);
    const inquiry = new Inquiry(host);
    await inquiry.ask(cluster ? surroundings(cluster) : [{ kind: 'deaths', routine, range }]);
    // Stores seek by time, which fails in a file that was written while the clock was changed.
    if (cluster && lacksMark(await inquiry.dossier(), cluster))
      inquiry.add((await strays()).filter(({ time }) => time && overlaps(time, cluster)));
    yield { deaths: await examine(inquiry, cluster, search), isLast: index === clusters.length - 1 };
  }
}

/** Without a cluster, all that may show a death is examined at once. */
async function examine(inquiry: Inquiry, cluster: Span | undefined, search: DeathSearch): Promise<Death[]> {
  const { routine = false, range } = search;
  const isWithin = ({ at: { time } }: Case['moment'], lead: number): boolean =>
    !cluster ||
    (time !== undefined && time.latest >= cluster.earliest - lead && time.latest < cluster.latest);
  const isNews = (theCase: Case): boolean => isAbnormal(theCase, judge(theCase).claim);
  // The planner asks again after each round of reading, which often leaves the scene as it was.
  let last: { scene?: Scene; cases: Case[]; earlier: Case[] } = { cases: [], earlier: [] };
  const wanted = await readAround(inquiry, (scene) => {
    if (last.scene === scene) return last.cases;
    const all = deathsIn(scene, (moment) => isWithin(moment, DELAYS.sibling));
    const cases = all.filter((theCase) => isWithin(theCase.moment, 0) && (routine || isNews(theCase)));
    last = { scene, cases, earlier: all.filter(({ moment }) => !isWithin(moment, 0)).slice(-MOST_EARLIER) };
    return cases;
  });
  const dossier = await inquiry.dossier();
  // On a busy host the cut between two clusters may go through an incident.
  const firsts = firstDeaths([...last.earlier.filter(isNews), ...(routine ? wanted.filter(isNews) : wanted)]);
  return wanted
    .filter(({ life, scene }) => fitsFilters(life, scene, { range }))
    .map((theCase): Death => {
      const question = questionFor(theCase.life);
      const first = firsts.get(theCase) ?? theCase;
      const { target, anchor } = questionFor(first.life);
      // A filter may drop most of them unread.
      const report = once(() => reportOn(theCase, question));
      return {
        get report() {
          return report();
        },
        ...{ dossier, question, theCase },
        records: recordsOf(theCase),
        name: knownName(theCase),
        endsRun: endsRun(theCase),
        incident: `${target} ${anchor}`,
        isFirst: first === theCase,
      };
    });
}

function recordsOf({ life, partner }: Case): Death['records'] {
  const facts = [...life.facts, ...(life.group ? life.memberFacts : []), ...(partner?.life.facts ?? [])];
  return [(deathMark(life) ?? lastFact(life)).records[0], ...facts.map(({ records }) => records[0])];
}
