import { SECOND } from '../../../model/time.ts';
import { SERVICE_PREFIX } from './clean.ts';
import { leadingHeader, structuredHeader, type Header, type Setting } from './header.ts';
import { inlineTime, leadingStamp, type WrittenTime } from './stamps.ts';

/** One line, taken apart into its message and what was written around it. */
export interface Frame {
  text: string;
  written?: WrittenTime;
  /** A time inside the message, as audit records and logfmt lines have. */
  inline?: WrittenTime;
  uptime?: number;
  host?: string;
  writer?: string;
  writerPid?: number;
  /** It had a stamp or a header, so it does not continue the line above. */
  framed?: boolean;
}

const MOST_LAYERS = 10;
const LONGEST_PREFIX = 240;

const PRINTK =
  /^(?:\[ {0,8}(?<delta>\+)?|(?=\d+\.\d{6}\]))(?<seconds>\d{1,10}[.,]\d{3,9})(?: {0,2}< {0,8}\d{1,10}\.\d{6} ?>)?(?:@\d{1,3})?\](?: ?\[ {0,8}[TC]\d{1,8}\])?/;
const KMSG = /^(?<priority>\d{1,4}),\d{1,20},(?<microseconds>\d{1,20})(?:,[^;\s]{0,80})?;/;
const PRIORITY =
  /^<\d{1,3}>(?<version>1 (?=\d{4}-))?|^(?:\S{1,255}: {1,2})?(?:kern|user|daemon|syslog) {0,2}: {0,5}[a-z]{3,7} {0,3}: /;
/** Added by whatever gathered the output: `kubectl logs --prefix`, a CRI runtime. */
const RELAY = /^(?:\[pod\/\S{1,320}\] |std(?:out|err) [FP] |app\[\w{1,32}\.\d{1,4}\]: )/;
/** What launchers, build tools and CI runners put before each line of a job. */
const JOB_PREFIX = new RegExp(
  `^(?:${[
    // PyTorch and Open MPI number their ranks.
    /\[(?:rank|default)\d{1,6}\]:|\[\d{1,6},\d{1,6}\](?:<std(?:out|err)>:)?/,
    // Ray and vLLM name the process.
    /\((?:raylet|[\w:.-]{0,80} ?(?:rank=\d{1,6} )?pid=(?<pid>\d{1,10}))(?:, ip=[\d.]{7,15})?\)/,
    // BuildKit, GitHub Actions, GitLab, accelerate, Airflow and pm2.
    /#\d{1,4} \d{1,6}\.\d{1,3} |(?:\d\.\d{3}|\d\d\.\d\d|\d{3,5}\.\d) (?![kKMGT]i?B)|=> => # |##\[(?:error|warning)\]|\d\d[OE][ +]|std(?:out|err): |remote: /,
    /\{[\w./-]{1,200}:\d{1,6}\} (?:INFO|WARNING|ERROR|CRITICAL) - |PM2 (?:log|error): /,
  ]
    .map(({ source }) => source)
    .join('|')})`,
);
const REPEATED = /^message repeated \d{1,9} times: \[(.*)\]$/s;
/** Where a line can begin after something unknown: a prompt, a file name, another machine's name. */
const LINE_START =
  /(?<=[\s:$#%>"'\]-])(?:\p{L}{3,4}\.? {1,2}\d\d? \d\d:|\d{4}-\d\d-\d\dT|\[ {0,8}\d{1,10}\.\d{6}\]|\[\p{L}{2,3} \p{L}{3} )/gu;
/** What follows such a command is its argument, and not something that was logged. */
const COMMAND = /\b(?:[ez]?grep|echo|printf|logger|sed|awk)\s/;

/** Peels an unquoted line's layers, from the outside in. The outermost time and host count. */
export function frameLine(line: string): Frame {
  const frame = peel(line.trim());
  const found = frame.framed ? frame : (afterUnknownPrefix(frame.text) ?? frame);
  found.inline = inlineTime(found.text);
  found.written ??= found.inline;
  return found;
}

/** The time of a line that begins as syslog writes it, with a stamp and a program. */
export function syslogTime(line: string): WrittenTime | undefined {
  const frame: Frame = { text: line };
  return takeStamp(frame) && frame.writer !== undefined ? frame.written : undefined;
}

/** A message whose writer is already known, without the stamp that the program itself put on it. */
export function bareMessage(message: string, writer: string): string {
  return peel(message, writer).text;
}

function peel(text: string, writer?: string): Frame {
  const frame: Frame = { text, writer };
  for (let layer = 0; layer < MOST_LAYERS; layer++) {
    const peeled =
      takeStamp(frame) ||
      takePrintk(frame) ||
      takePriority(frame) ||
      takeKmsg(frame) ||
      takeHeader(frame, 'bare') ||
      takeWrapping(frame) ||
      takeJobPrefix(frame);
    if (!peeled) break;
  }
  return frame;
}

function takeStamp(frame: Frame): boolean {
  const stamp = leadingStamp(frame.text);
  if (!stamp || (stamp.doubtful && frame.writer !== undefined)) return false;
  frame.written ??= stamp.time;
  if (stamp.pid) frame.writerPid ??= stamp.pid;
  advance(frame, stamp.length);
  if (stamp.style === 'dmesg') takeKernelLine(frame);
  else takeHeader(frame, stamp.style === 'syslog' ? 'syslog' : 'stamped');
  return true;
}

function takePrintk(frame: Frame): boolean {
  const match = PRINTK.exec(frame.text);
  if (!match) return false;
  const { delta, seconds = '' } = match.groups ?? {};
  if (!delta) frame.uptime ??= Number(seconds.replace(',', '.')) * SECOND;
  advance(frame, match[0].length);
  takeKernelLine(frame);
  return true;
}

function takeKmsg(frame: Frame): boolean {
  const match = KMSG.exec(frame.text);
  if (!match) return false;
  frame.uptime ??= Number(match.groups?.microseconds) / 1000;
  advance(frame, match[0].length);
  frame.text = frame.text
    .replaceAll('\\x5c', '\\')
    .replaceAll('\\x09', '\t')
    .replaceAll('\\x0a', '\n')
    .trim();
  takeKernelLine(frame);
  return true;
}

function takePriority(frame: Frame): boolean {
  const match = PRIORITY.exec(frame.text);
  if (!match) return false;
  advance(frame, match[0].length);
  const stamp = match.groups?.version ? leadingStamp(frame.text) : undefined;
  if (stamp) {
    frame.written ??= stamp.time;
    advance(frame, stamp.length);
    applyHeader(frame, structuredHeader(frame.text));
  }
  return true;
}

/** Programs write to the kernel's log too, and `journalctl -o short-monotonic` has the same stamp. */
function takeKernelLine(frame: Frame): void {
  if (!takeHeader(frame, 'stamped')) frame.writer ??= 'kernel';
}

function takeHeader(frame: Frame, setting: Setting): boolean {
  // What a program logs is its own message, however much it looks like another's line.
  if (frame.writer !== undefined && frame.writer !== 'kernel') return false;
  return applyHeader(frame, leadingHeader(frame.text, frame.writer === 'kernel' ? 'kernel' : setting));
}

function applyHeader(frame: Frame, header: Header | undefined): boolean {
  if (!header) return false;
  frame.host ??= header.host;
  frame.writer = header.writer;
  frame.writerPid = header.writerPid;
  advance(frame, header.length);
  return true;
}

function takeWrapping(frame: Frame): boolean {
  const inner = REPEATED.exec(frame.text)?.[1] ?? frame.text.replace(RELAY, '').replace(SERVICE_PREFIX, '');
  if (inner === frame.text) return false;
  frame.text = inner.trim();
  return true;
}

function takeJobPrefix(frame: Frame): boolean {
  const match = frame.writer === 'kernel' ? null : JOB_PREFIX.exec(frame.text);
  if (!match) return false;
  if (match.groups?.pid) frame.writerPid = Number(match.groups.pid);
  advance(frame, match[0].length);
  return true;
}

function advance(frame: Frame, length: number): void {
  frame.text = frame.text.slice(length).trimStart();
  frame.framed = true;
}

function afterUnknownPrefix(text: string): Frame | undefined {
  for (const { index } of text.slice(0, LONGEST_PREFIX).matchAll(LINE_START)) {
    if (COMMAND.test(text.slice(0, index))) return undefined;
    const frame = peel(text.slice(index));
    if (frame.writer !== undefined) return frame;
  }
  return undefined;
}
