import { distinct, groupBy, memoize, once } from '../../../model/collections.ts';
import type { Coverage, Gap } from '../../../model/coverage.ts';
import type { LogRecord } from '../../../model/record.ts';
import { ALL_TIME, contains, hullOf, mergeSpans, overlaps } from '../../../model/time.ts';
import type { Span } from '../../../model/time.ts';
import { WRITERS } from '../../writers/vocabulary.ts';
import { stampOf } from '../audit/lines.ts';
import type { Query, Store } from '../store.ts';
import { risingRuns, systemSpans } from './files.ts';
import type { JournalSet } from './files.ts';
import { blindness } from './levels.ts';
import { writeFailures } from './losses.ts';
import { readNotices } from './notices.ts';
import { JournalReader } from './reader.ts';
import type { Search } from './reader.ts';
import { indexedSearches, textSearches } from './searches.ts';
import type { Lookup } from './searches.ts';
import { readWindow } from './window.ts';

const MOST_AUDIT_EVENTS = 100;
const MOST_REMEMBERED = 32;

export interface JournalOptions {
  /** Given while journald is writing to it. */
  now?: number;
  storedLevel?: number;
  /** Whether auditd's own log has given this event already. */
  isAuditEventKnown?: (event: string) => boolean;
}

/** A namespace's journal adds its entries. It holds neither the kernel's nor the manager's, and so vouches for nothing. */
export function namespaceStore(set: JournalSet): Store {
  const store = journalStore(set);
  return {
    ...store,
    coverage: async () => ({ ...(await store.coverage()), spans: [], gaps: [], boots: [], blind: {} }),
  };
}

/** One machine's journal, read through journalctl. */
export function journalStore(set: JournalSet, options: JournalOptions = {}): Store {
  const runs = risingRuns(set.files);
  if (runs.length <= 1) return risingStore(set, options);
  const stores = runs.map((files) => risingStore({ ...set, files }, options));
  return {
    async *read(query) {
      for (const store of stores) yield* store.read(query);
    },
    async coverage() {
      const parts = (await Promise.all(stores.map((store) => store.coverage()))) as [Coverage, ...Coverage[]];
      const boots = groupBy(
        parts.flatMap((part) => part.boots ?? []),
        ({ id }) => id,
      );
      return {
        ...(parts.find(({ state }) => state !== 'read') ?? parts[0]),
        spans: mergeSpans(parts.flatMap(({ spans }) => spans)),
        gaps: parts.flatMap(({ gaps }) => gaps),
        boots: [...boots].map(([id, pieces]) => ({ id, ...hullOf(pieces) })),
      };
    },
  };
}

function risingStore(set: JournalSet, { now, storedLevel, isAuditEventKnown }: JournalOptions): Store {
  const reader = new JournalReader(set);
  const gaps: Gap[] = [];
  const boots = once(() => reader.boots());
  const identifiers = once(() => reader.values('SYSLOG_IDENTIFIER'));
  const writers = once(async () => (await identifiers()).filter((name) => WRITERS.test(name)));
  const notices = once(() => readNotices(reader));
  const levels = once(async () => ((await notices()).holdsInfos ? [] : reader.values('PRIORITY')));
  const losses = once(async () => writeFailures((await notices()).records, reader));
  const kernelLineOf = memoize(async (id: string) => {
    const range = (await boots()).find((boot) => boot.id === id) ?? ALL_TIME;
    return reader.records({
      matches: ['_TRANSPORT=kernel', 'SYSLOG_FACILITY=0', `_BOOT_ID=${id}`],
      range,
      newest: 1,
    });
  });
  const answered: { key: string; range: Span; records: LogRecord[] }[] = [];

  async function* read(query: Query): AsyncGenerator<LogRecord[], void, undefined> {
    if (set.files.length === 0) return;
    void Promise.all([identifiers(), boots(), levels(), losses()]);
    if (query.kind === 'landmarks')
      yield (await notices()).records.filter(({ time }) => time && time.earliest <= query.range.latest);
    if (query.kind === 'window') return yield await window(query.range);
    if (query.kind !== 'deaths') return yield await lookUp(query);
    for (const search of [...textSearches(query, await writers()), ...indexedSearches(query)]) {
      for await (const batch of reader.entries({ ...search, inBursts: true }))
        yield batch.flatMap(({ record }) => record ?? []);
    }
  }

  async function window(range: Span): Promise<LogRecord[]> {
    const { records, gaps: found } = await readWindow(reader, range, hullOf(set.files), await boots());
    gaps.push(...found);
    // A container's journal has no kernel messages, so one is needed to show that their absence means something.
    const heard = new Set(records.map(({ writer, boot }) => writer === 'kernel' && boot));
    const unheard = (await boots()).filter((boot) => overlaps(boot, range) && !heard.has(boot.id));
    return [...records, ...(await Promise.all(unheard.map(({ id }) => kernelLineOf(id)))).flat()];
  }

  async function lookUp(query: Lookup): Promise<LogRecord[]> {
    const byIndex = async (): Promise<LogRecord[]> => {
      const records = await findAll(indexedSearches(query));
      return [...records, ...(await restOfAuditEvents(records, query.range))];
    };
    const byText = async (): Promise<LogRecord[]> => findAll(textSearches(query, await writers()));
    return (await Promise.all([byIndex(), byText()])).flat();
  }

  async function findAll(searches: readonly Search[]): Promise<LogRecord[]> {
    return (await Promise.all(searches.map(find))).flat();
  }

  /** Starting journalctl costs more than most searches, so one within an earlier one's range is not run again. */
  async function find(search: Search): Promise<LogRecord[]> {
    const key = JSON.stringify([search.matches, search.pattern]);
    const earlier = answered.find((each) => each.key === key && contains(each.range, search.range));
    if (earlier) return earlier.records.filter(({ time }) => !time || overlaps(time, search.range));
    const records = await reader.records(search);
    if (records.length >= (search.newest ?? Infinity))
      return [...records, ...(await findAll(search.ifCrowded ?? []))];
    answered.unshift({ key, range: search.range, records });
    answered.splice(MOST_REMEMBERED);
    return records;
  }

  /** The record that names a signal's target does not name the signal or its sender. */
  async function restOfAuditEvents(records: readonly LogRecord[], range: Span): Promise<LogRecord[]> {
    const targets = records.filter(({ text }) => text.startsWith('type=OBJ_PID ')).slice(-MOST_AUDIT_EVENTS);
    const stamps = targets.flatMap(({ text }) => stampOf(text) ?? []);
    const serials = distinct(
      stamps.map(({ event, serial }) => (isAuditEventKnown?.(event) ? undefined : serial)),
    );
    return serials.length === 0
      ? []
      : find({ matches: serials.map((serial) => `_AUDIT_ID=${serial}`), range });
  }

  return {
    read,
    async coverage() {
      const [known, lost, held, names] = await Promise.all([boots(), losses(), levels(), identifiers()]);
      const summary = set.trouble.summary('no journal files in /var/log/journal or /run/log/journal');
      const spans = reader.failed ? [] : systemSpans(set.files, now);
      const onlyUsers =
        summary.state === 'read' && spans.length === 0
          ? { problem: "it holds no system entries, only users' own" }
          : {};
      return {
        source: 'journal',
        ...summary,
        ...onlyUsers,
        spans,
        gaps: [...lost, ...gaps],
        blind: blindness(storedLevel, held, names),
        boots: known,
      };
    },
  };
}
