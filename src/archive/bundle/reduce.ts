import { distinct, once } from '../../model/collections.ts';
import { wrappedVictim } from '../../pipeline/judge/wrappers.ts';
import { answer } from '../../pipeline/describe/answer.ts';
import { caseOf } from '../../pipeline/judge/case.ts';
import type { Case } from '../../pipeline/judge/case.ts';
import { questionFor } from '../../pipeline/judge/deaths.ts';
import { endStamp, hasCause, matchesOf } from '../../pipeline/judge/matches.ts';
import type { Finding } from '../../pipeline/investigate/explain.ts';
import { sceneOf } from '../../pipeline/investigate/inquiry.ts';
import type { Dossier, HostInfo } from '../../model/dossier.ts';
import type { Subject } from '../../model/fact.ts';
import { groupKey } from '../../model/groups.ts';
import { elapsed } from '../../model/nearness.ts';
import { recordKey, type LogRecord, type Stamp } from '../../model/record.ts';
import type { Scene } from '../../pipeline/judge/scene.ts';
import { substanceOf } from './agreement.ts';
import { indexOf, type RecordIndex } from './record-index.ts';
import { coreRecords } from './core-records.ts';

/** On a busy host, this many records lie within some seconds of a death. */
const NEAREST = 500;

/** The finding with only those records that its report needs in order to come out the same. */
export function reduce(finding: Finding & { theCase?: Case }): Finding {
  const { dossier, question: asked, theCase } = finding;
  const index = indexOf(dossier, theCase?.scene);
  const { scene } = index;
  // A listed death has its report already, unless its child's is told in its place.
  const full = theCase && !wrappedVictim(theCase) ? finding.report : answer(scene, asked);
  const hasEnded = full.outcome === 'explained' || full.outcome === 'not-established';
  const life =
    theCase?.life ??
    matchesOf(scene, asked).find((match) => hasCause(caseOf(match.life, scene), asked))?.life;
  // One of its records picks the life, since filters and times may need records that are left out.
  const question =
    hasEnded && life ? { target: asked.target, kind: asked.kind, anchor: questionFor(life).anchor } : asked;
  const wanted = once(() => substanceOf(answer(scene, question)));

  const dossierOf = (records: readonly LogRecord[]): Dossier => ({
    ...dossier,
    records: [...new Map(records.map((record) => [recordKey(record), record])).values()],
    running: hasEnded ? [] : dossier.running.filter(({ pid }) => pid === full.process?.pid),
  });
  const ownCase = hasEnded && life ? (theCase ?? caseOf(life, scene)) : undefined;
  const core = coreRecords(index, full, ownCase);
  const attempt = (extra: readonly LogRecord[]): Finding & { scene: Scene } => {
    const fewer = dossierOf([...core, ...extra]);
    const smaller = sceneOf(fewer);
    return { dossier: fewer, question, report: answer(smaller, question), scene: smaller };
  };
  const suffices = ({ report }: Finding): boolean => substanceOf(report) === wanted();
  let reduced = attempt([]);
  if (substanceOf(reduced.report) !== substanceOf(full) && !suffices(reduced))
    reduced = attempt(
      neededAmong(candidates(index, core, ownCase?.subject ?? {}, life && endStamp(life)), (extra) =>
        suffices(attempt(extra)),
      ),
    );
  const host = { ...dossier.host, users: usersIn(reduced.scene, reduced.dossier.records) };
  return { dossier: { ...reduced.dossier, host }, question, report: reduced.report };
}

/**
 * The other records, nearest first: without their command lines, then with them, then those not understood.
 * The search costs more the further it must go, so the few that are likeliest to be needed come before all.
 */
function* candidates(
  index: RecordIndex,
  core: readonly LogRecord[],
  subject: Subject,
  end: Stamp | undefined,
): Generator<LogRecord[]> {
  const distance = (record: LogRecord): number =>
    end ? Math.abs(elapsed(end, record)?.earliest ?? record.order - end.order) : 0;
  const nearestFirst = (records: readonly LogRecord[]): LogRecord[] =>
    records
      .map((record) => ({ record, away: distance(record) }))
      .sort((a, b) => a.away - b.away)
      .map(({ record }) => record);
  const taken = new Set(core.map(recordKey));
  const plainFirst = (records: readonly LogRecord[]): LogRecord[] => {
    const untaken = records.filter((record) => !taken.has(recordKey(record)));
    return [...untaken.flatMap((record) => index.withoutCommand(record) ?? []), ...records];
  };
  yield plainFirst(nearestFirst(likelyRecords(index, subject)));
  const understood = nearestFirst(index.understood());
  yield plainFirst(understood.slice(0, NEAREST));
  yield [...plainFirst(understood.slice(NEAREST)), ...nearestFirst(index.all)];
}

/** The samples give its curve, and the records of its container, pod or job give its names and its output. */
function likelyRecords(index: RecordIndex, subject: Subject): LogRecord[] {
  const ids = distinct([groupKey(subject, 'container'), subject.podUid, subject.job]);
  const isOwn = (text: string | undefined): boolean => ids.some((id) => text?.includes(id));
  const facts = index.scene.facts.filter(
    (fact) => fact.kind === 'samples' || ('subject' in fact && isOwn(fact.subject?.container)),
  );
  // A line that only gives a name, or that a later one repeats, is part of no fact.
  return distinct([...index.recordsOf(facts), ...index.all.filter(({ text }) => isOwn(text))]);
}

/** All the groups together suffice. A later one is worked out only if the earlier ones do not. */
function neededAmong<Item>(groups: Iterable<Item[]>, suffices: (items: readonly Item[]) => boolean): Item[] {
  let items: Item[] = [];
  for (const group of groups) {
    items = items.concat(group);
    if (suffices(items)) break;
  }
  return neededOf(items, suffices);
}

/**
 * Of items that suffice together, those that are needed, preferring early ones. The last item of the
 * shortest sufficient prefix is needed; the search then goes on among the items before it.
 */
function neededOf<Item>(items: readonly Item[], suffices: (items: readonly Item[]) => boolean): Item[] {
  const needed: Item[] = [];
  let enough = items.length;
  do {
    const works = (length: number): boolean => suffices([...items.slice(0, length), ...needed]);
    let tooFew = 0;
    for (let length = 8; length < enough; length *= 4) {
      if (works(length)) enough = length;
      else tooFew = length;
    }
    while (enough - tooFew > 1) {
      const middle = (enough + tooFew) >> 1;
      if (works(middle)) enough = middle;
      else tooFew = middle;
    }
    needed.unshift(...items.slice(tooFew, enough));
    enough = tooFew;
  } while (enough > 0 && !suffices(needed));
  return needed;
}

/** The host's users who are mentioned by uid, or by name: a later --anonymize must know those for names. */
function usersIn({ facts, running, host }: Scene, records: readonly LogRecord[]): HostInfo['users'] {
  if (Object.keys(host.users).length === 0) return {};
  const uids = new Set<string>();
  JSON.stringify([facts, running], (key, value: unknown) => {
    if (/^(uid|loginUid|authorUid)$/.test(key)) uids.add(String(value));
    return value;
  });
  const words = new Set(JSON.stringify(records).match(/[\w.-]+/g));
  return Object.fromEntries(
    Object.entries(host.users).filter(([uid, name]) => uids.has(uid) || words.has(name)),
  );
}
