import { memoize } from '../../../model/collections.ts';
import type { Boot, Gap } from '../../../model/coverage.ts';
import type { LogRecord } from '../../../model/record.ts';
import { instant, overlaps } from '../../../model/time.ts';
import type { Span } from '../../../model/time.ts';
import { WRITERS } from '../../writers/vocabulary.ts';
import type { Entry, JournalReader } from './reader.ts';

/** Of a process that no recognizer reads, only its last lines matter. */
const LAST_LINES = 8;

/** A window opens well before its death, so a hole this close to its start cannot hide anything of it. */
const UNCHECKED_LEAD_MS = 20_000;

/** On a busy host, the entry that follows a window lies this close. */
const TAIL_MS = 5000;

export interface WindowReading {
  records: LogRecord[];
  gaps: Gap[];
}

/**
 * Reads every entry of a short span, and one on each side of it. journalctl passes over damage in
 * silence, so only entry numbers that run unbroken across the span show that nothing is missing.
 */
export async function readWindow(
  reader: JournalReader,
  range: Span,
  journal: Span,
  boots: readonly Boot[],
): Promise<WindowReading> {
  const start = Math.floor(range.earliest / 1000) * 1000;
  const records: LogRecord[] = [];
  const chatter = new Map<number | undefined, LogRecord[]>();
  const isRecognized = memoize((writer: string) => WRITERS.test(writer));
  const gaps: Gap[] = [];
  const missing = (earliest: number, latest: number, reason: string = 'entries are missing'): void =>
    void gaps.push({ earliest, latest, reason });
  const followOn = (previous: Entry | undefined, entry: Entry): void => {
    if (!previous) return;
    if (previous.boot !== entry.boot)
      missing(previous.received, entry.received, 'the log of a boot ends there');
    else if (!(entry.sequence - previous.sequence <= 1)) missing(previous.received, entry.received);
  };

  let first: Entry | undefined;
  let last: Entry | undefined;
  reading: for await (const batch of entriesFrom(reader, start, range.latest + TAIL_MS, journal)) {
    for (const entry of batch) {
      followOn(last, entry);
      first ??= entry;
      last = entry;
      if (entry.received > range.latest) break reading;
      const { record } = entry;
      if (record && isRecognized(record.writer ?? '')) records.push(record);
      else if (record)
        chatter.set(record.writerPid, [
          ...(chatter.get(record.writerPid) ?? []).slice(1 - LAST_LINES),
          record,
        ]);
    }
  }
  const beginsAtOnce = first !== undefined && first.received - start < UNCHECKED_LEAD_MS;
  const before = beginsAtOnce ? undefined : await entryBefore(start, first, reader, boots);
  if (first) followOn(before, first);
  if (!beginsAtOnce && !before && start > journal.earliest) missing(start, first?.received ?? range.latest);
  const reached = (last ?? before)?.received ?? start;
  if (reached < Math.min(range.latest, journal.latest)) missing(reached, range.latest);
  return { records: [...records, ...[...chatter.values()].flat()], gaps };
}

/** In two readings, since journalctl that is given no end runs far ahead of its reader. */
async function* entriesFrom(
  reader: JournalReader,
  start: number,
  split: number,
  journal: Span,
): AsyncGenerator<Entry[]> {
  yield* reader.entries({ matches: [], range: { earliest: start, latest: split } });
  if (split < journal.latest)
    yield* reader.entries({ matches: [], range: { earliest: split, latest: Infinity } });
}

async function entryBefore(
  start: number,
  first: Entry | undefined,
  reader: JournalReader,
  boots: readonly Boot[],
): Promise<Entry | undefined> {
  // If the host was down then, the list of boots has said when it last wrote.
  const last = boots[boots.findIndex(({ id }) => id === first?.boot) - 1];
  if (last && last.latest < start && !boots.some((boot) => overlaps(boot, instant(start))))
    return { received: last.latest, boot: last.id, sequence: NaN };
  const earlier = { matches: [], range: { earliest: -Infinity, latest: start }, newest: 1 };
  for await (const [entry] of reader.entries(earlier)) if (entry) return entry;
  return undefined;
}
