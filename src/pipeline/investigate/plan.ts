// The one planner: what to read for `explain`, `list` and `sweep` alike.

import { distinct, groupBy } from '../../model/collections.ts';
import { isAfter } from '../../model/nearness.ts';
import { isTracer } from '../../model/sources.ts';
import { DAY, HOUR, mergeSpans, MINUTE, widen } from '../../model/time.ts';
import type { Span } from '../../model/time.ts';
import { DELAYS, NEAR_MS, reachOf } from '../../model/windows.ts';
import type { Reading } from '../../model/windows.ts';
import type { Case } from '../judge/case.ts';
import { isStart, ofKind, showsDeath } from '../judge/facts.ts';
import { isAskedFor } from '../judge/claims/requests.ts';
import { judge } from '../judge/judge.ts';
import { ancestorsOf, isPlaced } from '../judge/lineage.ts';
import { endStamp } from '../judge/matches.ts';
import type { Scene } from '../judge/scene.ts';
import { wrappedVictim } from '../judge/wrappers.ts';
import type { Query } from '../sources/store.ts';
import { sessionOf } from '../writers/cgroup-path.ts';
import type { Inquiry } from './inquiry.ts';

/** Each round can only follow what the last one found: the window, then the unit, then the killer. */
const MOST_ROUNDS = 6;
/** Of deaths that are read together, at most this many are looked up one by one. */
const MOST_FOLLOWED = 100;
const MOST_UNITS = 4;

/** Reads all that bears on the cases that `pick` finds, until reading more finds nothing new. */
export async function readAround(inquiry: Inquiry, pick: (scene: Scene) => Case[]): Promise<Case[]> {
  for (let round = 0; ; round++) {
    const cases = pick(await inquiry.scene());
    const withVictims = cases.flatMap((theCase) => distinct([theCase, wrappedVictim(theCase)]));
    const moments = withVictims.flatMap(({ moment, life }) =>
      distinct([moment.at.time, endStamp(life).time]),
    );
    // A window settles most of what the histories would be read for.
    const hadNews =
      round < MOST_ROUNDS &&
      ((await inquiry.ask(mergeSpans(moments, MINUTE).flatMap(surroundings))) ||
        (await inquiry.ask(historiesOf(withVictims))));
    if (!hadNews) return pick(await inquiry.scene());
  }
}

/** All that the table of windows lets a rule look at, around a span in which something died. */
export function surroundings(focus: Span): Query[] {
  const reach = (reading: Reading): Span => widen(focus, reachOf(reading).before, reachOf(reading).after);
  // The end may prove to lie a little off, and that should not cost another reading.
  const margin = (span: Span): Span => widen(span, 2 * NEAR_MS);
  return [
    { kind: 'window', range: margin(reach('everything')), needed: reach('everything'), focus },
    {
      kind: 'landmarks',
      range: margin(reach('landmarks')),
      needed: reach('landmarks'),
      from: focus.earliest - NEAR_MS,
    },
  ];
}

function historiesOf(cases: readonly Case[]): Query[] {
  const namesakes = groupBy(cases, ({ subject: { unit, comm } }) => `${unit} ${comm}`);
  // The turns of a crash loop are short, and the window already holds them whole. A killer's login it does not.
  const followed = [...namesakes.values()].flatMap((alike) =>
    alike.length <= MOST_FOLLOWED
      ? alike
      : alike.filter((each) => judge(each).claim?.cause === 'peer-signal'),
  );
  return followed.flatMap((theCase) => [
    ...ownHistory(theCase, followed.length <= MOST_FOLLOWED),
    ...killersHistory(theCase),
    ...(followed.length <= MOST_FOLLOWED ? requestersHistory(theCase) : []),
  ]);
}

/** Its earlier life, and that of the groups that it was in. */
function ownHistory(theCase: Case, withPid: boolean): Query[] {
  const { scene, moment, subject, life, ending } = theCase;
  const { time } = moment.at;
  if (!time) return [];
  const boot = scene.boots.at(moment.at);
  // With no end on record, it may have gone at any time after it was last seen.
  const until =
    ending && !ending.vanished ? inSteps(time, MINUTE).latest + DELAYS.dying : (boot?.latest ?? Infinity);
  const range = { earliest: boot?.earliest ?? -Infinity, latest: until };
  const endedNearby = scene.around('unit', moment, 'near').filter(showsDeath);
  const units = subject.unit
    ? [subject.unit]
    : distinct((subject.ppid ?? 1) === 1 ? endedNearby.map((step) => step.subject.unit) : []).slice(
        0,
        MOST_UNITS,
      );
  // What began within the window has its whole story there.
  const begun = ending
    ? scene.around('unit', moment, 'leadUp').filter((step) => isStart(step) && !isAfter(step.at, moment.at))
    : [];
  const isYoung =
    !ending?.vanished &&
    (subject.start?.earliest ?? -Infinity) >= time.earliest - reachOf('everything').before;
  const pids = (withPid || life.group) && !isYoung ? distinct([subject.pid]) : [];
  const names = [
    ...units.filter((unit) => !begun.some((step) => step.subject.unit === unit)),
    // A container's name, and a job's request, may stand only in lines about its id.
    ...(withPid ? distinct([subject.container, subject.containerName, subject.podUid, subject.job]) : []),
    ...(withPid ? distinct([subject.pod, subject.sandbox]) : []),
    // supervisord gives a program's pid only as it starts it.
    ...(withPid ? distinct([subject.program, subject.arrayTask, subject.jobStep?.split('.')[0]]) : []),
  ];
  return [
    ...pids.map((pid): Query => ({ kind: 'pid', pid, step: 'quick', range })),
    ...names.map((name): Query => ({ kind: 'name', name, step: 'quick', range })),
  ];
}

/** The killer's parent and login. */
function killersHistory(theCase: Case): Query[] {
  const { scene, moment } = theCase;
  const { claim } = judge(theCase);
  const actor = claim?.cause === 'peer-signal' ? claim.killer : ofKind(claim?.facts ?? [], 'host')[0]?.by;
  if (!moment.at.time || !actor) return [];
  // A login that began within the window has its whole story there.
  const isYoung = scene
    .around('login', moment, 'leadUp')
    .some(({ session, leaderPid }) => session === actor.session && leaderPid !== undefined);
  const session = isYoung ? undefined : actor.session;
  const hour = inSteps(moment.at.time, HOUR);
  const last = ancestorsOf(actor, moment, scene).at(-1);
  const isKnown = !last || isPlaced(last) || (isPlaced(actor) && last.comm !== undefined);
  const parents = isKnown || last.pid === 1 ? [] : distinct([last.pid]);
  const login = { earliest: scene.boots.at(moment.at)?.earliest ?? -Infinity, latest: hour.latest };
  return [
    ...parents.map((pid): Query => ({ kind: 'pid', pid, step: 'quick', range: widen(hour, DAY) })),
    ...distinct([session]).map((id): Query => ({ kind: 'login', session: id, range: login })),
  ];
}

/** The recorder notes a command only as it ends, and one that restarts something ends well after the stop. */
function requestersHistory(theCase: Case): Query[] {
  const { scene, moment, subject } = theCase;
  const { claim } = judge(theCase);
  const { time } = moment.at;
  if (!time || claim?.cause !== 'supervisor' || claim.requester?.command || !isAskedFor(claim)) return [];
  const range = widen(inSteps(time, MINUTE), 0, DELAYS.dying);
  const clients = scene.isCovered(time, isTracer)
    ? ['systemctl', ...(subject.container ? [subject.manager ?? 'docker'] : [])]
    : [];
  // `loginctl terminate-user` gives a name, and only the login's first line says whose it was.
  const sessions = subject.uid === undefined ? distinct([sessionOf(subject)]) : [];
  const sinceBoot = { earliest: scene.boots.at(moment.at)?.earliest ?? -Infinity, latest: range.latest };
  return [
    ...clients.map((name): Query => ({ kind: 'name', name, step: 'quick', range })),
    ...sessions.map((session): Query => ({ kind: 'login', session, range: sinceBoot })),
  ];
}

/** Rounding makes neighbouring deaths ask the very same query, which then runs once. */
function inSteps({ earliest, latest }: Span, step: number): Span {
  return { earliest: Math.floor(earliest / step) * step, latest: Math.ceil(latest / step) * step };
}
