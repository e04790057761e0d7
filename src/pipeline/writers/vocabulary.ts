// All that stores and rules know of the writers. It is derived from them, so a new one changes nothing here.
import { memoize } from '../../model/collections.ts';
import { anyProgram } from './outputs/any-program.ts';
import { OUTPUT_WRITERS } from './outputs/index.ts';
import { anyPhrase, phrasesOf } from './phrases.ts';
import type { Killer, Pattern } from './recognizer.ts';
import { RECOGNIZERS } from './registry.ts';
import { WORDING_START } from './wording.ts';

/** A line with one of these is shown when no pattern fits it. */
export const KILL_WORDS = ['killed', 'killing', 'sigkill'];

/** In pasted text, so is a line with one of these, whoever wrote it. */
export const GRAVE_WORDS = [
  ...[
    'out of memory',
    'segfault',
    'segmentation',
    'core dumped',
    'dumped core',
    'sigsegv',
    'sigabrt',
    'sigbus',
  ],
  ...['crashed', 'kernel panic', 'oops', 'kernel bug', 'hard lockup on', 'critical temperature'],
  ...['power key pressed', 'system is powering down', 'system is rebooting', 'system is going down'],
];

/** And one with these, unless the system's own programs did. */
export const DEATH_WORDS = [
  ...GRAVE_WORDS,
  ...[
    'oom',
    'oomkilled',
    'cannot allocate memory',
    'memory limit',
    'sigterm',
    'aborted',
    'terminated',
    'died',
  ],
];

/** And, failing those, one with these. */
export const FAILURE_WORDS = [
  ...['fatal', 'panic', 'panicked', 'traceback', 'exited', 'non-zero'],
  ...['critical', 'emergency', 'power off', 'powering off', 'rebooting'],
];

/** Matches the name of every program whose lines are recognized. One that reads all programs' works on what is read anyway. */
export const WRITERS = new RegExp(
  RECOGNIZERS.flatMap(({ writers }) => (writers.test('any program') ? [] : writers.source)).join('|'),
);

export const DAEMONS: readonly string[] = RECOGNIZERS.flatMap(({ daemons = [] }) => daemons);

/** The lines that a search wants: signs of death, those and ordinary ends, landmarks, or all that are understood. */
export type Wanted = 'deaths' | 'ends' | 'landmarks' | 'anything';

const ROLES: Record<Wanted, Pattern<unknown>['role'][]> = {
  deaths: [undefined],
  ends: [undefined, 'routine'],
  landmarks: ['landmark'],
  anything: [undefined, 'routine', 'landmark', 'context'],
};

export const HOST_PATTERNS = RECOGNIZERS.flatMap(({ patterns }) => patterns);
const OUTPUT_PATTERNS = [...OUTPUT_WRITERS, anyProgram].flatMap(({ patterns }) => patterns);
export const ALL_PATTERNS = [...HOST_PATTERNS, ...OUTPUT_PATTERNS];

export function patternsFor(wanted: Wanted): Omit<Pattern<unknown>, 'read'>[] {
  return HOST_PATTERNS.filter(({ role }) => ROLES[wanted].includes(role));
}

/** Every wanted line holds one of these phrases, in some case and spacing. */
export const phrasesFor = memoize((wanted: Wanted): string[] => [
  ...(wanted === 'landmarks' ? [] : KILL_WORDS),
  ...patternsFor(wanted).flatMap(soughtPhrases),
]);

/** The same for text that the user hands over, which may also be a job's own output. A host's logs are not searched for these. */
export const pastedPhrasesFor = memoize((wanted: Wanted): string[] => [
  ...phrasesFor(wanted),
  ...(wanted === 'landmarks' ? [] : [...DEATH_WORDS, ...FAILURE_WORDS]),
  ...OUTPUT_PATTERNS.filter(({ role }) => ROLES[wanted].includes(role)).flatMap(soughtPhrases),
]);

export const wordsFor = memoize((wanted: Wanted) => new RegExp(anyPhrase(phrasesFor(wanted)), 'i'));
export const pastedWordsFor = memoize(
  (wanted: Wanted) => new RegExp(anyPhrase(pastedPhrasesFor(wanted)), 'i'),
);

const LANDMARK_RECOGNIZERS = RECOGNIZERS.filter(({ patterns }) =>
  patterns.some(({ role }) => role === 'landmark'),
);

export function writesLandmarks(writer: string): boolean {
  return LANDMARK_RECOGNIZERS.some(({ writers }) => writers.test(writer));
}

/**
 * The landmarks' own patterns as one, in the syntax that JavaScript and PCRE share. Where a message comes
 * without a prefix, this is tried at its start alone, while phrases are tried at every letter.
 */
export const LANDMARK_PATTERN = `${WORDING_START}(?:${patternsFor('landmarks')
  .map(({ regex }) => regex.source.replace(WORDING_START, '').replace(/\(\?<\w+>/g, '(?:'))
  .join('|')})`;

function soughtPhrases({ regex, role }: Omit<Pattern<unknown>, 'read'>): string[] {
  const phrases = phrasesOf(regex);
  // A row of numbers has no phrase that would rule a line out. It is read with its neighbours.
  return role === 'context' && phrases.some(({ length }) => length < 4) ? [] : phrases;
}

export function killersNamed(comm: string | undefined = ''): Killer[] {
  return RECOGNIZERS.flatMap(({ killer }) =>
    killer?.names.some(
      (name) => name === comm || (killer.reach.includes('children') && comm.startsWith(name)),
    )
      ? killer
      : [],
  );
}
