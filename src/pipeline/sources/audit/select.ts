import { COMM_LENGTH } from '../../../model/linux.ts';
import { SIGNAL_CALL_NUMBERS } from '../../../model/signal-calls.ts';
import type { Query } from '../store.ts';
import { linesWith } from './lines.ts';

/** Larger strings lie outside the young generation, where they pile up until a full collection. */
const SLICE_BYTES = 1 << 16;
const SAMPLE_BYTES = 1 << 11;
/** SYSCALL records of the six calls, but for the probes with signal 0 that fill many logs. */
const SIGNAL_CALL = Object.entries(SIGNAL_CALL_NUMBERS)
  .map(([arch, numbers = []]) => `${arch} syscall=(?:${numbers.join('|')})`)
  .join('|');
const DEATH_LINE = new RegExp(
  `(?: arch=(?:${SIGNAL_CALL}) (?:per=\\w+ )?success=yes exit=0 a0=\\w+ a1=(?!0 )|type=(?:ANOM_ABEND|SECCOMP) )`,
  'g',
);

/** Finds, in a buffer of whole lines, one line of each event that a query asks for. */
export function selectorFor(query: Exclude<Query, { kind: 'window' }>): (chunk: Buffer) => string[] {
  switch (query.kind) {
    case 'pid': {
      let needle: Needle | undefined;
      return (chunk) => {
        needle ??= needleFor(query.pid, chunk.toString('latin1', 0, SAMPLE_BYTES));
        return linesWith(chunk, needle.text, needle.backwards).filter(
          (line) => / o?pid=(\d+) /.exec(line)?.[1] === String(query.pid),
        );
      };
    }
    case 'name': {
      const comm = query.name.slice(0, COMM_LENGTH);
      const spelled = /[^!#-~]/.test(comm) ? Buffer.from(comm).toString('hex').toUpperCase() : `"${comm}"`;
      return (chunk) => linesWith(chunk, `comm=${spelled}`);
    }
    case 'login':
      return (chunk) =>
        linesWith(chunk, ` ses=${query.session} `).filter((line) => /type=(LOGIN|USER_START) /.test(line));
    case 'deaths':
      return deathLines;
    case 'landmarks':
      // A recorded signal shows that its rule was loaded, where the loading itself has rotated away.
      return (chunk) => [
        ...linesWith(chunk, 'CONFIG_CHANGE '),
        ...linesWith(chunk, 'DAEMON_'),
        ...deathLines(chunk, 1),
      ];
  }
}

interface Needle {
  text: string;
  backwards?: boolean;
}

/**
 * Node finds up to seven bytes faster than more. It stops at each place that has their first byte, or
 * going backwards their last, so the needle begins or ends with the pid's rarest digit.
 */
function needleFor(pid: number, sample: string): Needle {
  const field = `pid=${pid} `;
  if (pid < 10_000) return { text: field };
  // Fewer digits would fit too many other numbers.
  const starts = [4, 5, 6, 7].filter((at) => field.length - at > 4);
  const ends = [field.length - 2, field.length - 1];
  const needles: Needle[] = [
    ...starts.map((at) => ({ text: field.slice(at, at + 7) })),
    ...ends.map((end) => ({ text: field.slice(end - 7, end), backwards: true })),
  ];
  const stops = ({ text, backwards }: Needle): number =>
    sample.split(text.at(backwards ? -1 : 0) ?? '').length;
  return needles.reduce((best, each) => (stops(each) < stops(best) ? each : best));
}

function deathLines(chunk: Buffer, most: number = Infinity): string[] {
  const lines: string[] = [];
  for (let start = 0, end; start < chunk.length; start = end) {
    end = chunk.indexOf('\n', start + SLICE_BYTES) + 1 || chunk.length;
    const text = chunk.toString('latin1', start, end);
    for (const { index } of text.matchAll(DEATH_LINE)) {
      if (lines.push(text.slice(text.lastIndexOf('\n', index) + 1, index + 80)) >= most) return lines;
    }
  }
  return lines;
}
