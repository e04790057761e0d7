// Spares a line the hundreds of patterns whose phrases it lacks. It changes no result.
import { distinct, memoize } from '../../model/collections.ts';
import type { LogRecord } from '../../model/record.ts';
import { phrasesOf } from './phrases.ts';

const [RUN_LENGTH, BITS_A_LETTER] = [3, 4];
/** So many that a run keeps some bits of its first letter, and none of the one before. */
const BITS = 4 << (BITS_A_LETTER * (RUN_LENGTH - 1));
const [MOST_SHARED, LONGEST_SHARED] = [500, 1000];
const NONE: readonly never[] = [];

/** Leaves out only patterns that cannot match the text. */
export type Sieve = <Known extends { regex: RegExp }>(patterns: readonly Known[]) => readonly Known[];

interface Sieves {
  each: Sieve[];
  different: Sieve[];
}

/** A pattern may match a text that has all these runs of letters, which are those of one of its phrases. */
interface Need<Known> {
  pattern: Known;
  runs: number[];
}

const runsByPhrase = memoize((regex: RegExp) => {
  const phrases = phrasesOf(regex);
  return phrases.length > 0 ? phrases.map(runsOf) : [[]];
});
const byPatterns = new WeakMap<readonly unknown[], Need<unknown>[]>();
const byShape = new Map<string, Sieve>();
const byRecords = new WeakMap<readonly LogRecord[], Sieves>();

/** Most of a log's lines differ from an earlier one only in their numbers, and share its sieve. */
export function sieveFor(text: string): Sieve {
  const shape = shapeOf(text);
  let sieve = byShape.get(shape);
  if (sieve) return sieve;
  if (byShape.size >= MOST_SHARED) byShape.clear();
  sieve = newSieve(shape);
  if (shape.length <= LONGEST_SHARED) byShape.set(shape, sieve);
  return sieve;
}

export function matchesAny(patterns: readonly { regex: RegExp }[], text: string): boolean {
  return sieveFor(text)(patterns).some(({ regex }) => regex.test(text));
}

/** Each record's sieve, and all the different ones. The same pasted records go to every recognizer. */
export function sievesOf(records: readonly LogRecord[]): Sieves {
  let sieves = byRecords.get(records);
  if (!sieves) {
    const each = records.map(({ text }) => sieveFor(text));
    byRecords.set(records, (sieves = { each, different: distinct(each) }));
  }
  return sieves;
}

function newSieve(shape: string): Sieve {
  const present = new Array<number>(BITS >> 4).fill(0);
  const plain = plainly(shape);
  for (let at = 0, run = 0, { length } = plain; at < length; at++) {
    run = nextRun(run, plain.charCodeAt(at));
    present[run >> 4] = (present[run >> 4] ?? 0) | (1 << (run & 15));
  }
  const sifted = new Map<unknown, unknown>();
  return (patterns) => {
    let left = sifted.get(patterns) as typeof patterns | undefined;
    if (!left) sifted.set(patterns, (left = sift(patterns, present)));
    return left;
  };
}

function sift<Known extends { regex: RegExp }>(
  patterns: readonly Known[],
  present: number[],
): readonly Known[] {
  let needs = byPatterns.get(patterns);
  if (!needs) byPatterns.set(patterns, (needs = patterns.flatMap(needsOf)));
  const left: Known[] = [];
  // Plain loops, since most of this runs before V8 has compiled it.
  for (let index = 0; index < needs.length; index++) {
    const { runs, pattern } = needs[index] as Need<Known>;
    let at = 0;
    for (let run; (run = runs[at]) !== undefined && ((present[run >> 4] ?? 0) >> (run & 15)) & 1;) at++;
    if (at === runs.length && left.at(-1) !== pattern) left.push(pattern);
  }
  return left.length > 0 ? left : NONE;
}

function needsOf(pattern: { regex: RegExp }): Need<unknown>[] {
  return runsByPhrase(pattern.regex).map((runs) => ({ runs, pattern }));
}

function shapeOf(text: string): string {
  return text.replace(/\d+/g, '0');
}

function plainly(text: string): string {
  return text.toLowerCase().replace(/\s{2,}|[^\S ]/g, ' ');
}

function runsOf(phrase: string): number[] {
  const plain = plainly(shapeOf(phrase));
  const runs: number[] = [];
  for (let at = 0, run = 0; at < plain.length; at++) runs.push((run = nextRun(run, plain.charCodeAt(at))));
  return runs.slice(RUN_LENGTH - 1);
}

/** A hash of the last few letters: each step shifts the oldest out. */
function nextRun(run: number, letter: number): number {
  return ((run << BITS_A_LETTER) ^ letter) & (BITS - 1);
}
