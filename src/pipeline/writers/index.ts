import { groupBy, sole } from '../../model/collections.ts';
import { factOf } from '../../model/fact.ts';
import type { Fact } from '../../model/fact.ts';
import type { LogRecord } from '../../model/record.ts';
import { isPasted, sourceOf } from '../../model/sources.ts';
import { withGroups } from './cgroup-path.ts';
import { withoutCopies } from './copies.ts';
import { withPodStops } from './kubernetes/pod-stops.ts';
import { appMemory } from './managers/app-memory.ts';
import { hostDeaths } from './outputs/joining/host.ts';
import { withPrintedDeaths } from './outputs/joining/index.ts';
import { readPaste, readsLikeAKill } from './pasted.ts';
import type { Recognizer } from './recognizer.ts';
import { RECOGNIZERS } from './registry.ts';
import { matchesAny } from './sieve.ts';
import { sightings } from './sightings.ts';
import { DAEMONS } from './vocabulary.ts';
import { withWorkloadNames } from './workload-names.ts';

const KILLERS_LOGS = new Set(['kernel', 'systemd', ...DAEMONS]);

/** Turns records into facts. Pure: the same records give the same facts, in whatever order they come. */
export function recognize(records: readonly LogRecord[]): Fact[] {
  const inOrder = withoutCopies(records).sort((a, b) => a.order - b.order);
  const paste = readPaste(inOrder.filter(isPasted));
  const streams = groupBy(inOrder, ({ source, host, boot, authorUid }) =>
    isPasted({ source }) ? undefined : [source, host, boot, authorUid].join(' '),
  );
  const stated = [
    ...[...streams.values()].flatMap(recognizeStream),
    // An export names each line's host, and the lines of one event must all be of the same.
    ...[...groupBy(paste.records, ({ fields }) => fields?._HOSTNAME ?? '').values()].flatMap(statedIn),
    ...paste.unknown,
  ];
  const facts = withPrintedDeaths(stated.filter(isWithinAuthority), paste);
  return withPodStops(withWorkloadNames([...facts.map(withDerivedGroups), ...hostDeaths(facts)]));
}

function recognizeStream(records: LogRecord[]): Fact[] {
  if (sourceOf(records[0] as LogRecord).trust === 'context') return jobLogNotes(records);
  const unknownKills = records
    .filter(isUnknownKill)
    .map((record) => factOf({ kind: 'note', topic: 'unknown-kill' }, record));
  return [...statedIn(records), ...sightings(records), ...unknownKills];
}

function statedIn(records: readonly LogRecord[]): Fact[] {
  const byWriter = [...groupBy(records, ({ writer, posesAs }) => `${writer} ${posesAs}`).values()];
  const samples = byWriter.map((lines) => lines[0] as LogRecord);
  // Recognizers that get the same lines get the same array, and so share its sieves.
  const shares = new Map<string, readonly LogRecord[]>();
  return RECOGNIZERS.flatMap((recognizer) => {
    const takes = samples.map((sample) => isFor(recognizer, sample));
    const own = byWriter.filter((_, index) => takes[index]);
    if (own.length === 0) return [];
    if (own.length === byWriter.length) return recognizer.recognize(records);
    const key = takes.join();
    const share = shares.get(key) ?? sole(own) ?? records.filter((record) => isFor(recognizer, record));
    shares.set(key, share);
    return recognizer.recognize(share);
  });
}

/** A job can print anything, so its own log is only ever context. */
function jobLogNotes(records: LogRecord[]): Fact[] {
  return [
    ...appMemory.recognize(records),
    ...records.map((record) => factOf({ kind: 'note', topic: 'output' }, record)),
  ];
}

function isFor({ writers }: Recognizer, record: LogRecord): boolean {
  // A pasted journal entry can still prove, by its own fields, that it only poses as the kernel's.
  return (isPasted(record) && record.posesAs !== 'kernel') || writers.test(record.writer ?? '');
}

/** An ordinary user can log anything, and so says nothing of the host or of what it was recording. */
function isWithinAuthority({ kind, records: [record] }: Fact): boolean {
  return record.authorUid === undefined || (kind !== 'host' && kind !== 'watch');
}

function isUnknownKill(record: LogRecord): boolean {
  return (
    KILLERS_LOGS.has(record.writer ?? '') &&
    readsLikeAKill(record) &&
    !RECOGNIZERS.some(
      (recognizer) => isFor(recognizer, record) && matchesAny(recognizer.patterns, record.text),
    )
  );
}

function withDerivedGroups(fact: Fact): Fact {
  if (!('subject' in fact) || !fact.subject) return fact;
  const subject = withGroups(fact.subject);
  return fact.kind === 'signal'
    ? { ...fact, subject, sender: withGroups(fact.sender) }
    : { ...fact, subject };
}
