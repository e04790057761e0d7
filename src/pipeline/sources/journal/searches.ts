import { COMM_LENGTH, SHORT_ID_LENGTH } from '../../../model/linux.ts';
import type { Span } from '../../../model/time.ts';
import { escapeRegExp } from '../../writers/phrases.ts';
import { LANDMARK_PATTERN, wordsFor, writesLandmarks } from '../../writers/vocabulary.ts';
import { isStep } from '../store.ts';
import type { Query } from '../store.ts';
import type { Search } from './reader.ts';

export type Lookup = Exclude<Query, { kind: 'window' }>;

/** Enough for many runs of a unit; a crash loop's older runs are left unread. */
const MOST_MENTIONS = 2000;
const LAST_LINES = 100;
/** These two write so much that searching their text is the slow part of any question. */
const BUSY_WRITERS = ['kernel', 'systemd'];
/** Everything but warnings and infos: few entries, among them the OOM killer's and "Killing process". */
const RARE_PRIORITIES = [0, 1, 2, 3, 5].map((priority) => `PRIORITY=${priority}`);
const AUDIT_DEATH_TYPES = [1300, 1318, 1326, 1327, 1701].map((type) => `_AUDIT_TYPE=${type}`);

/** The part of a query that the journal's indexes answer. */
export function indexedSearches(query: Lookup): Search[] {
  const { range } = query;
  switch (query.kind) {
    case 'pid':
      return [
        mentionsAndOutput(
          range,
          [[`COREDUMP_PID=${query.pid}`], [`_AUDIT_FIELD_OPID=${query.pid}`]],
          [[`_PID=${query.pid}`]],
        ),
      ];
    case 'name': {
      const comm = query.name.slice(0, COMM_LENGTH);
      const unit = (field: string): string[] => [`${field}=${query.name}`, `${field}=${query.name}.service`];
      const mentions = [
        unit('UNIT'),
        unit('USER_UNIT'),
        unit('COREDUMP_UNIT'),
        [`COREDUMP_COMM=${comm}`],
        [`_AUDIT_FIELD_OCOMM="${comm}"`],
      ];
      return [
        mentionsAndOutput(range, mentions, [
          unit('_SYSTEMD_UNIT'),
          unit('_SYSTEMD_USER_UNIT'),
          [`_COMM=${comm}`],
        ]),
      ];
    }
    case 'deaths':
      return [{ matches: AUDIT_DEATH_TYPES, range }];
    case 'login': {
      const opening = [`_AUDIT_SESSION=${query.session}`, ...['CRON', 'CROND'].map(identifier)];
      return [
        {
          matches: anyOf([`SESSION_ID=${query.session}`], opening, [
            `_AUDIT_SESSION=${query.session}`,
            '_AUDIT_TYPE=1105',
          ]),
          range,
          newest: LAST_LINES,
        },
      ];
    }
    case 'landmarks':
      return [];
  }
}

/**
 * The part that needs a search through messages. `writers` are the identifiers in this journal that a
 * recognizer reads.
 */
export function textSearches(query: Lookup, writers: readonly string[]): Search[] {
  const pattern = patternOf(query);
  // Each writer makes journalctl slower over every entry. The quick step has searched the quiet ones whole.
  const quiet = (isStep(query, 'rest') ? [] : writers)
    .filter((writer) => !BUSY_WRITERS.includes(writer) && writer !== 'audit')
    .filter((writer) => query.kind !== 'landmarks' || writesLandmarks(writer))
    .map(identifier);
  const busy = BUSY_WRITERS.map(identifier);
  const isQuick = isStep(query, 'quick');
  const matches = isQuick ? anyOf([...busy, ...RARE_PRIORITIES], quiet) : [...busy, ...quiet];
  const newest = 'step' in query ? MOST_MENTIONS : undefined;
  return pattern
    ? [{ matches, range: query.range, pattern, newest, isLong: !isQuick && query.kind !== 'landmarks' }]
    : [];
}

function patternOf(query: Lookup): string | undefined {
  if (query.kind === 'pid') return `(?<![0-9])${query.pid}(?![0-9])`;
  if (query.kind === 'deaths') return wordsFor(query.routine ? 'ends' : 'deaths').source;
  if (query.kind === 'landmarks') return LANDMARK_PATTERN;
  if (query.kind !== 'name') return undefined;
  // Logs cut names and ids short, but never a unit's.
  const start = query.name.includes('.service') ? query.name : query.name.slice(0, SHORT_ID_LENGTH);
  return escapeRegExp(start);
}

/** One search for both, unless the target wrote so much that its own lines crowd out what others said of it. */
function mentionsAndOutput(range: Span, mentions: string[][], output: string[][]): Search {
  const ifCrowded = [{ matches: anyOf(...mentions), range, newest: MOST_MENTIONS }];
  return { matches: anyOf(...mentions, ...output), range, newest: LAST_LINES, ifCrowded };
}

function anyOf(...alternatives: string[][]): string[] {
  return alternatives
    .filter((matches) => matches.length > 0)
    .flatMap((matches, index) => (index > 0 ? ['+', ...matches] : matches));
}

export function identifier(writer: string): string {
  return `SYSLOG_IDENTIFIER=${writer}`;
}
