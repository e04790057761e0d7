import { statSync } from 'node:fs';
import { DAY, UNKNOWN_YEAR } from '../../../model/time.ts';
import type { Span } from '../../../model/time.ts';
import { isCompressed, readAt, readChunks } from '../files/chunks.ts';
import { Calendar, YEAR_MS } from './calendar.ts';
import { entriesOf } from './entries.ts';
import { syslogTime } from './frame.ts';
import type { WrittenTime } from './stamps.ts';
import { yearBefore } from './survey.ts';

const PROBE_BYTES = 1 << 13;
/** Enough to see every turn of the year in a log that was never rotated. */
const PROBES = 24;

export interface FileDates {
  /** From its first line to its last. A compressed file's end is when it was last changed. */
  span?: Span;
  firstYear: number;
  lastYear: number;
  yearless: boolean;
  zoneless: boolean;
}

/** When a syslog file begins and ends, from a few small reads. Its last line is no later than its file time. */
export async function datesOf(file: string, zone: string | undefined): Promise<FileDates> {
  const { size, mtimeMs } = statSync(file);
  const compressed = isCompressed(file);
  const times = compressed ? await timesAtStart(file) : probedTimes(file, size);
  const place = (firstYear: number): Span[] => {
    const calendar = new Calendar({ zone, firstYear, lastYear: Infinity });
    return times.map((time) => calendar.place(time).time);
  };

  const yearless = times.some(({ year }) => year === undefined);
  const last = place(UNKNOWN_YEAR).findLast((_, index) => times[index]?.year === undefined)?.earliest ?? 0;
  const firstYear = UNKNOWN_YEAR + Math.round((yearBefore(mtimeMs) - last) / YEAR_MS);
  const placed = place(firstYear);
  const earliest = Math.min(...placed.map((time) => time.earliest));
  const latest = Math.max(...placed.map((time) => time.latest), compressed ? mtimeMs : -Infinity);
  return {
    span: placed.length > 0 ? { earliest, latest } : undefined,
    firstYear,
    lastYear: new Date(latest + DAY).getUTCFullYear() || Infinity,
    yearless,
    zoneless: times.some(({ offset }) => offset === undefined),
  };
}

async function timesAtStart(file: string): Promise<WrittenTime[]> {
  for await (const chunk of readChunks(file))
    return firstTime(chunk.toString('latin1', 0, PROBE_BYTES).split('\n'));
  return [];
}

function probedTimes(file: string, size: number): WrittenTime[] {
  const linesAt = (position: number): string[] =>
    readAt(file, position, PROBE_BYTES)
      .toString('latin1')
      .split('\n')
      .slice(position === 0 ? 0 : 1);
  const head = firstTime(linesAt(0));
  const tail = firstTime(linesAt(Math.max(0, size - PROBE_BYTES)).reverse());
  if ([...head, ...tail].every(({ year }) => year !== undefined) && head.length + tail.length === 2)
    return [...head, ...tail];
  const positions = Array.from({ length: PROBES }, (_, index) => Math.floor((size * index) / PROBES));
  return [...positions.flatMap((position) => firstTime(linesAt(position))), ...tail];
}

function firstTime(lines: string[]): WrittenTime[] {
  // Every question dates these files, and the patterns for all other forms are slow to compile.
  const usual = syslogTime(lines.find(Boolean) ?? '');
  if (usual) return [usual];
  for (const { written, writer } of entriesOf({ line: 1, bytes: lines.join('\n') })) {
    if (written && writer !== undefined) return [written];
  }
  return [];
}
