import { CAUSE_LABELS, type Status } from '../../model/causes.ts';
import { groupBy } from '../../model/collections.ts';
import type { Detail } from '../../model/fact.ts';
import type { Evidence, Report, Verdict } from '../../model/report.ts';
import { plainText } from './escape.ts';
import { clip, hanging, WIDTH, wrap } from './layout.ts';
import { memoryRows } from './memory-rows.ts';
import {
  factRows,
  matchPhrase,
  otherMatchesPhrase,
  searchedPhrase,
  sourcePhrase,
  unreadSources,
} from './phrases.ts';
import { localParts } from './times.ts';

const LABEL_WIDTH = 10;
const STATUS_WIDTH = 17;
const CAUSE_WIDTH = 15;
/** Without --verbose, these keep the report to one screen. */
const MOST_EVIDENCE = 4;
const MOST_DETAIL_LINES = 2;
const MOST_OPEN_REASONS = 3;
/** The usual suspects: when they are excluded, the reader wants to know why. */
const ALWAYS_EXPLAINED = ['kernel-oom', 'oomd'];
const COLOURS: Record<Status | 'bold', number> = {
  established: 32,
  likely: 33,
  'not-established': 36,
  excluded: 2,
  bold: 1,
};

export interface TextStyle {
  colour?: boolean;
  verbose?: boolean;
  /** The present, where the evidence is this machine's own. */
  now?: number;
}

export function renderText(report: Report, style: TextStyle = {}): string {
  const hasVerdicts = report.outcome === 'explained' || report.outcome === 'not-established';
  const others = otherMatchesPhrase(report);
  const sections = [
    [
      ...wrap(report.summary, WIDTH).map((line) => paint(line, 'bold', style)),
      ...(others ? wrap(others, WIDTH) : []),
    ],
    labelled([...factRows(report, style.now), ...memoryRows(report)], style),
    hasVerdicts ? verdictLines(report, style) : [],
    evidenceLines(report, style),
    [
      ...labelled(remarks(report, style), style),
      ...labelled([{ label: 'Next', text: report.next }], { verbose: true }),
    ],
  ];
  return `${sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

export function labelled(rows: readonly Detail[], { verbose }: TextStyle): string[] {
  return rows.flatMap(({ label, text }, index) => {
    const shown = label === rows[index - 1]?.label ? '' : clip(label, LABEL_WIDTH - 1);
    const mostLines =
      verbose || ['Shows', 'Input', 'Assumed', 'Not read'].includes(label)
        ? undefined
        : ['Output', 'Command'].includes(label)
          ? 1
          : MOST_DETAIL_LINES;
    return hanging(
      `  ${shown.padEnd(LABEL_WIDTH)}`,
      2 + LABEL_WIDTH,
      text,
      mostLines,
      ['Next', 'Reused'].includes(label),
    );
  });
}

function remarks(report: Report, { verbose }: TextStyle): Detail[] {
  const { sources, outcome } = report;

  const absent = sources.filter(({ state }) => state === 'absent').map(({ source }) => source);
  const searched = `${searchedPhrase(sources)}${absent.length > 0 ? `; not kept here: ${absent.join(', ')}` : ''}`;
  return [
    ...report.context,
    ...(verbose
      ? report.otherMatches.map((match) => ({
          label: 'Also fits',
          text: matchPhrase(match, report.timeZone),
        }))
      : []),
    ...(verbose ? sources : unreadSources(sources)).map((source) => ({
      label: verbose ? 'Source' : 'Not read',
      text: sourcePhrase(source),
    })),
    ...(outcome === 'not-found' && !verbose ? [{ label: 'Searched', text: searched }] : []),
    ...report.assumptions.map((text) => ({ label: 'Assumed', text })),
  ];
}

function verdictLines(report: Report, style: TextStyle): string[] {
  const { verdicts, cause } = report;
  const shown = new Set(shownEvidence(report, style).map(({ id }) => id));
  const open = verdicts
    .filter(({ status }) => status === 'not-established')
    .slice(0, cause ? 1 : MOST_OPEN_REASONS);
  const isExplained = (verdict: Verdict): boolean =>
    style.verbose ||
    verdict.cause === cause ||
    open.includes(verdict) ||
    (ALWAYS_EXPLAINED.includes(verdict.cause) &&
      verdict.status === 'excluded' &&
      !verdict.reason.endsWith('is established'));
  return [...groupBy(verdicts, ({ status }) => status)].flatMap(([status, ofStatus]) => {
    const lead = `  ${paint(status.replace('-', ' '), status, style)}${' '.repeat(STATUS_WIDTH - status.length)}`;
    const rest = ofStatus
      .filter((verdict) => !isExplained(verdict))
      .map((verdict) => CAUSE_LABELS[verdict.cause]);
    return [
      ...ofStatus.filter(isExplained).flatMap((verdict) => {
        const citations = verdict.evidence.map((id) => (shown.has(id) ? `[${id}]` : '')).join('');
        return hanging(
          `${lead}${CAUSE_LABELS[verdict.cause].padEnd(CAUSE_WIDTH)}`,
          2 + STATUS_WIDTH + CAUSE_WIDTH,
          `${verdict.reason} ${citations}`,
        );
      }),
      ...(rest.length > 0 ? hanging(lead, 2 + STATUS_WIDTH, rest.join(', ')) : []),
    ];
  });
}

function shownEvidence({ evidence, verdicts }: Report, { verbose }: TextStyle): Evidence[] {
  if (verbose || evidence.length <= MOST_EVIDENCE) return evidence;
  const cited = new Set(verdicts.flatMap((verdict) => verdict.evidence));
  return evidence.filter(({ id }) => cited.has(id)).slice(0, MOST_EVIDENCE);
}

function evidenceLines(report: Report, { verbose }: TextStyle): string[] {
  const { evidence, timeZone } = report;
  const shown = shownEvidence(report, { verbose });
  const clockOf = ({ time }: Evidence): string => (time ? localParts(time, timeZone).clock : '');
  const clockWidth = Math.max(0, ...shown.map((each) => clockOf(each).length));
  const sourceWidth = Math.max(0, ...shown.map(({ source }) => source.length));
  const lines = shown.flatMap((each) => {
    const lead = `  [${each.id}] ${clockWidth > 0 ? `${clockOf(each).padEnd(clockWidth)}  ` : ''}${each.source.padEnd(sourceWidth)}  `;
    // A raw record is left whole, so that it can be copied and searched for.
    const raw = [each.location, ...each.text.split('\n')].map((line) => `      ${plainText(line)}`);
    return [...hanging(lead, lead.length, each.summary, verbose ? undefined : 1), ...(verbose ? raw : [])];
  });
  return evidence.length > shown.length
    ? [...lines, `  (${evidence.length - shown.length} more, and the raw records, with --verbose)`]
    : lines;
}

function paint(text: string, tone: keyof typeof COLOURS, { colour }: TextStyle): string {
  return colour ? `\x1b[${COLOURS[tone]}m${text}\x1b[0m` : text;
}
