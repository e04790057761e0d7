import type { LogRecord } from '../../../model/record.ts';
import { instant } from '../../../model/time.ts';

const HEAD =
  /^\0*(?<text>(?:node=\S+ )?type=(?<type>\S+) msg=audit\((?<event>(?<seconds>\d{1,11}\.\d+):(?<serial>\d+))\):)/;
const USEFUL_TYPES =
  /^(SYSCALL|OBJ_PID|PROCTITLE|ANOM_ABEND|SECCOMP|LOGIN|USER_START|USER_CMD|CONFIG_CHANGE|DAEMON_\w+)$/;

export interface AuditStamp {
  type: string;
  event: string;
  time: number;
  serial: number;
}

export function stampOf(line: string): AuditStamp | undefined {
  const { type, event = '', seconds, serial } = HEAD.exec(line)?.groups ?? {};
  return type === undefined
    ? undefined
    : { type, event, time: Math.round(Number(seconds) * 1000), serial: Number(serial) };
}

/** The record for a line of a type that bears on deaths. */
export function auditRecord(line: string, stamp: AuditStamp, fileName: string): LogRecord | undefined {
  if (!USEFUL_TYPES.test(stamp.type)) return undefined;
  const target = stamp.type === 'OBJ_PID' ? (/ opid=\d+/.exec(line)?.[0] ?? '') : '';
  return {
    source: 'audit',
    location: `${fileName}, event ${stamp.event} ${stamp.type}${target}`,
    // A crash can leave a run of zeros in front of the next line.
    text: line.replace(/^\0+/, ''),
    writer: 'audit',
    time: instant(stamp.time),
    order: stamp.time * 1000 + (stamp.serial % 1000),
  };
}

/** The line around a position in a buffer of whole lines. */
function lineAt(chunk: Buffer, position: number): string {
  const end = chunk.indexOf(0x0a, position);
  return chunk.toString('utf8', chunk.lastIndexOf(0x0a, position) + 1, end < 0 ? chunk.length : end);
}

/** The lines that hold `needle`, found without decoding the rest. */
export function linesWith(chunk: Buffer, needle: string, backwards: boolean = false): string[] {
  const find = (what: string | number, from: number): number =>
    backwards ? chunk.lastIndexOf(what, from) : chunk.indexOf(what, from);
  const lines: string[] = [];
  for (let at = find(needle, backwards ? chunk.length : 0); at >= 0;) {
    lines.push(lineAt(chunk, at));
    const edge = find(0x0a, at);
    at = edge < 0 ? -1 : find(needle, edge);
  }
  return backwards ? lines.reverse() : lines;
}

/** The first and last stamps in a buffer of lines, of which the outermost may be cut or damaged. */
export function edgeStamps(chunk: Buffer): { first?: AuditStamp; last?: AuditStamp } {
  const lines = (part: Buffer): string[] => part.toString('latin1').split('\n');
  const isRecord = (line: string): boolean => HEAD.test(line);
  const reach = 1 << 13;
  return {
    first: stampOf(lines(chunk.subarray(0, reach)).find(isRecord) ?? ''),
    last: stampOf(lines(chunk.subarray(-reach)).findLast(isRecord) ?? ''),
  };
}
