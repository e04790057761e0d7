import { factOf } from '../../model/fact.ts';
import type { Fact, Statement } from '../../model/fact.ts';
import type { LogRecord } from '../../model/record.ts';
import { sievesOf } from './sieve.ts';

/** A pattern's named groups. */
export type Captures = Partial<Record<string, string>>;

/** One wording. */
export interface Pattern<Line> {
  /** A message in this wording. A test runs it. */
  sample: string;
  /** Anchored at the start, unless it is a job's output, and linear in the length of the text. */
  regex: RegExp;
  /**
   * What searches pass it by. Without this, it is taken for a sign of death.
   * `context`: it matters only beside another line. `routine`: an ordinary end.
   * `landmark`: it bears on deaths long before or after it, as a shutdown does.
   */
  role?: 'context' | 'routine' | 'landmark';
  /** Undefined means that the line is understood and says nothing of use. */
  read: (groups: Captures, record: LogRecord) => Line | undefined;
}

export interface Read<Line> {
  line: Line;
  record: LogRecord;
}

/** A program that ends processes, for when only its signal is on record. */
export interface Killer {
  cause: 'oomd' | 'supervisor';
  /** Its names as a sender, as the kernel cuts them to 15 bytes. */
  names: readonly string[];
  /**
   * `system`: it acts as a daemon, on any process. `installed`: any user may run it, from a system folder.
   * `children`: it manages its own children, and its name may go on, as in php-fpm8.2.
   */
  reach: readonly ('system' | 'installed' | 'children')[];
  /** The signals on which it dismisses all its workers by a message of its own, so that no signal to them is on record. */
  dismissesOn?: readonly string[];
  /** The units that it runs as, where they are not named after it. */
  units?: RegExp;
  /** What its victim's owner can do, as a sentence. */
  remedy?: string;
}

/** Who writes the lines. */
export interface Author {
  name: string;
  /** The writers whose records it gets. Pasted text goes to every recognizer. */
  writers: RegExp;
  /** System daemons, whose names count only from their own service. A line of theirs that is not understood spoils their silence. */
  daemons?: readonly string[];
  killer?: Killer;
}

/** Knows the wordings of one writer. */
export interface Recognizer extends Author {
  patterns: readonly Omit<Pattern<unknown>, 'read'>[];
  /** Takes the records of one source, host and boot, in order. */
  recognize: (records: readonly LogRecord[]) => Fact[];
}

export interface Definition<Line> extends Author {
  /** The first that matches is used. */
  patterns: readonly Pattern<Line>[];
}

/** For a writer whose every line stands alone. */
export function singleLineRecognizer(definition: Definition<Statement | Statement[]>): Recognizer {
  return multiLineRecognizer({
    ...definition,
    assemble: (reads) =>
      reads.flatMap(({ line, record }) => [line].flat().map((each) => factOf(each, record))),
  });
}

/** For a writer that spreads one event over several lines, which `assemble` puts together. */
export function multiLineRecognizer<Line>(
  definition: Definition<Line> & { assemble: (reads: Read<Line>[]) => Fact[] },
): Recognizer {
  const { patterns, assemble, ...author } = definition;
  return {
    ...author,
    patterns,
    recognize(records) {
      const reads = readRecords(patterns, records);
      return reads.length > 0 ? assemble(reads) : [];
    },
  };
}

export function optionalNumber(digits: string | undefined): number | undefined {
  return digits === undefined || digits === '' || Number.isNaN(Number(digits)) ? undefined : Number(digits);
}

/** Reads each record by the first pattern that matches it. */
export function readRecords<Line>(
  patterns: readonly Pattern<Line>[],
  records: readonly LogRecord[],
): Read<Line>[] {
  const { each, different } = sievesOf(records);
  if (different.every((sieve) => sieve(patterns).length === 0)) return [];
  const reads: Read<Line>[] = [];
  records.forEach((record, index) => {
    for (const { regex, read } of each[index]?.(patterns) ?? []) {
      const match = regex.exec(record.text);
      if (!match) continue;
      const line = read(match.groups ?? {}, record);
      if (line !== undefined) reads.push({ line, record });
      return;
    }
  });
  return reads;
}
