// Spares a line the hundreds of patterns whose phrases it lacks. It changes no result.
import { distinct, memoize } from '../../model/collections.ts';
import type { LogRecord } from '../../model/record.ts';
import { phrasesOf } from './phrases.ts';

const BITS = 1024;
const [MOST_SHARED, LONGEST_SHARED] = [500, 1000];
const NONE: readonly never[] = [];

/** Leaves out only patterns that cannot match the text. */
export type Sieve = <Known extends { regex: RegExp }>(patterns: readonly Known[]) => readonly Known[];

interface Sieves {
  each: Sieve[];
  different: Sieve[];
}

/** For each of a pattern's phrases, the bits of its runs of three letters. */
const needsOf = memoize((regex: RegExp) => phrasesOf(regex).map((phrase) => bitsOf(shapeOf(phrase))));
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
  const present = new Uint8Array(BITS >> 3);
  for (const bit of bitsOf(shape)) present[bit >> 3] = (present[bit >> 3] ?? 0) | (1 << (bit & 7));
  const isPresent = (bit: number): boolean => (((present[bit >> 3] ?? 0) >> (bit & 7)) & 1) === 1;
  const mayMatch = ({ regex }: { regex: RegExp }): boolean => {
    const needs = needsOf(regex);
    return needs.length === 0 || needs.some((bits) => bits.every(isPresent));
  };
  const sifted = new Map<unknown, unknown>();
  return (patterns) => {
    let left = sifted.get(patterns) as typeof patterns | undefined;
    if (!left) {
      left = patterns.filter(mayMatch);
      sifted.set(patterns, left.length > 0 ? left : NONE);
    }
    return left;
  };
}

function shapeOf(text: string): string {
  return text.replace(/\d+/g, '0');
}

function bitsOf(text: string): number[] {
  const plain = text.toLowerCase().replace(/\s{2,}|[^\S ]/g, ' ');
  const bits: number[] = [];
  for (let at = 2; at < plain.length; at++)
    bits.push((plain.charCodeAt(at - 2) * 961 + plain.charCodeAt(at - 1) * 31 + plain.charCodeAt(at)) % BITS);
  return bits;
}
