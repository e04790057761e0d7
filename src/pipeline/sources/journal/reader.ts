import { availableParallelism } from 'node:os';
import { once } from '../../../model/collections.ts';
import type { Boot } from '../../../model/coverage.ts';
import { messageOf } from '../../../model/errors.ts';
import type { LogRecord } from '../../../model/record.ts';
import { overlaps } from '../../../model/time.ts';
import type { Span } from '../../../model/time.ts';
import { wholeLines } from '../files/chunks.ts';
import { interleave } from '../interleave.ts';
import { parseBoots } from './boots.ts';
import { wholeBursts } from './bursts.ts';
import { ENTRY_FIELDS, PLACE_FIELDS, recordFromFields } from './entry.ts';
import { exportedEntries } from './export-format.ts';
import type { Fields } from './export-format.ts';
import type { JournalFile, JournalSet } from './files.ts';
import { journalctl } from './journalctl.ts';

/** journalctl keeps all that it has read mapped, so a long search goes through the files in shares this large. */
const ENTRIES_A_SHARE = 150_000;
const MOST_SHARES_AT_ONCE = 4;
const READ_FIELDS = new Set([...ENTRY_FIELDS, ...PLACE_FIELDS]);

export interface Search {
  /** Field matches as journalctl takes them: the same field is "or", another is "and", "+" is "or". */
  matches: string[];
  range: Span;
  /** Matches the message, ignoring case. */
  pattern?: string;
  /** Gives the newest first, and stops after this many. */
  newest?: number;
  /** It passes over many entries that it does not want. */
  isLong?: boolean;
  /** Each batch will be recognized by itself. */
  inBursts?: boolean;
  /** To run as well if `newest` cut this one short. */
  ifCrowded?: Search[];
}

export interface Entry {
  /** Absent for an entry without a message. */
  record?: LogRecord;
  received: number;
  /** journald numbers the entries of all its files in one series. */
  sequence: number;
  boot?: string;
}

/** Asks journalctl about one machine's files, and keeps what goes wrong. */
export class JournalReader {
  /** Set once a reading has failed: nothing can then be said of what the journal lacks. */
  failed = false;
  private readonly set: JournalSet;
  private canGrep = true;
  private hangs = false;
  private sifting?: Promise<void>;

  constructor(set: JournalSet) {
    this.set = set;
  }

  async *entries(search: Search): AsyncGenerator<Entry[]> {
    const files = this.filesFor(search.range);
    let count = 0;
    const shares = (search.isLong ? sharesOf(files) : [files])
      .map((share) => this.entriesIn(share, search, () => count >= (search.newest ?? Infinity)))
      .map((batches) => (search.inBursts ? wholeBursts(batches) : batches));
    // One more than there are cores, so that a last odd share does not run alone.
    for await (const batch of interleave(shares, Math.min(MOST_SHARES_AT_ONCE, availableParallelism() + 1))) {
      count += batch.length;
      yield batch;
    }
  }

  private async *entriesIn(
    files: JournalFile[],
    search: Search,
    isNeedless: () => boolean,
  ): AsyncGenerator<Entry[]> {
    if (isNeedless()) return;
    const { matches, range, pattern, newest = Infinity } = search;
    const wanted = once(() => new RegExp(pattern ?? '', 'is'));
    const words = (): string[] => [
      // Not with --output-fields: version 252 builds that list anew for each entry, which doubles its time.
      ...['--output=export', '--all'],
      ...(range.earliest > 0 ? [`--since=@${Math.floor(range.earliest / 1000)}`] : []),
      ...(range.latest < Infinity ? [`--until=@${Math.max(1, Math.ceil(range.latest / 1000))}`] : []),
      // Not with --lines: version 239 then skips the newest entries, and others count from the wrong end.
      ...(search.newest === undefined ? [] : ['--reverse']),
      ...(pattern !== undefined && this.canGrep ? [`--grep=(?s)${pattern}`, '--case-sensitive=false'] : []),
      ...['--', ...matches],
    ];
    let count = 0;
    for await (const entries of this.run(files, words, (output) => exportedEntries(output, READ_FIELDS))) {
      const found = this.canGrep
        ? entries
        : entries.filter((each) => wanted().test(each.get('MESSAGE') ?? ''));
      const batch = found.slice(0, newest - count).map((fields) => this.entryOf(fields));
      yield batch;
      if ((count += batch.length) >= newest) return;
    }
  }

  async records(search: Search): Promise<LogRecord[]> {
    const records: LogRecord[] = [];
    for await (const batch of this.entries(search))
      records.push(...batch.flatMap(({ record }) => record ?? []));
    return search.newest === undefined ? records : records.reverse();
  }

  /** Every value that a field has. */
  values(field: string): Promise<string[]> {
    return this.lines([`--field=${field}`]);
  }

  async boots(): Promise<Boot[]> {
    return parseBoots(await this.lines(['--list-boots', '--output=json']));
  }

  private async lines(words: string[]): Promise<string[]> {
    let text = '';
    for await (const chunk of this.run(this.set.files, () => words, wholeLines)) text += chunk.toString();
    return text.split('\n').filter(Boolean);
  }

  private async *run<Batch>(
    wanted: readonly JournalFile[],
    words: () => string[],
    read: (output: AsyncIterable<Buffer>) => AsyncIterable<Batch>,
    mayRetry: boolean = true,
  ): AsyncGenerator<Batch, void, undefined> {
    const files = wanted.filter((file) => this.set.files.includes(file));
    if (files.length === 0 || this.hangs) return;
    const asked = words();
    try {
      const paths = files.map(({ path }) => path);
      yield* read(journalctl(paths, asked));
    } catch (error) {
      const message = messageOf(error);
      this.hangs ||= message.includes('no answer');
      const lacksGrep =
        asked.some((word) => word.startsWith('--grep')) && /pattern matching|PCRE|--grep/.test(message);
      if (lacksGrep) this.canGrep = false;
      else if (message.includes('Failed to open')) await (this.sifting ??= this.dropUnreadable());
      if (mayRetry && (lacksGrep || files.some((file) => !this.set.files.includes(file))))
        return yield* this.run(files, words, read, lacksGrep);
      this.failed = true;
      this.set.trouble.note('the journal', message);
    }
  }

  private filesFor(range: Span): JournalFile[] {
    return this.set.files.filter((file) =>
      overlaps({ ...file, latest: file.online ? Infinity : file.latest }, range),
    );
  }

  /** One file that journalctl refuses makes it refuse them all. */
  private async dropUnreadable(): Promise<void> {
    const readable: JournalFile[] = [];
    for (const file of this.set.files) {
      for await (const output of this.set.trouble.guard(
        file.name,
        journalctl([file.path], ['--lines=0', '--quiet']),
      ))
        void output;
      if (!this.set.trouble.failed(file.name)) readable.push(file);
    }
    this.set.files = readable;
  }

  private entryOf(fields: Fields): Entry {
    const sequence = parseInt(/;i=(\w+)/.exec(fields.get('__CURSOR') ?? '')?.[1] ?? '', 16);
    const boot = fields.get('_BOOT_ID');
    const place = this.set.namespace === undefined ? '' : `namespace ${this.set.namespace}, `;
    const location = `${place}boot ${boot?.slice(0, 8)}, entry ${sequence}`;
    const record = recordFromFields((name) => fields.get(name), location);
    return { record, received: Number(fields.get('__REALTIME_TIMESTAMP')) / 1000, sequence, boot };
  }
}

/** Newest first. */
function sharesOf(files: readonly JournalFile[]): JournalFile[][] {
  const shares: JournalFile[][] = [];
  let entries = Infinity;
  for (const file of files.toSorted((a, b) => b.latest - a.latest)) {
    const isFull = entries + file.entries > ENTRIES_A_SHARE;
    if (isFull) shares.push([]);
    entries = file.entries + (isFull ? 0 : entries);
    shares.at(-1)?.push(file);
  }
  return shares;
}
