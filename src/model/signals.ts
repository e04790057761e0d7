// Numbering on x86 and ARM. It is fixed here because the logs may come from another machine.
const NAMES = (
  'HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT ' +
  'CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS'
).split(' ');
const ALIASES: Record<string, string> = { IOT: 'ABRT', CLD: 'CHLD', POLL: 'IO' };
const RTMIN = 34;
const RTMAX = 64;

const HARMLESS = new Set(['CHLD', 'CONT', 'STOP', 'TSTP', 'TTIN', 'TTOU', 'URG', 'WINCH'].map(prefixed));
const FAULTS = new Set(['SEGV', 'BUS', 'ILL', 'FPE', 'TRAP', 'ABRT'].map(prefixed));
const DUMPS_CORE = new Set([...FAULTS, ...['QUIT', 'XCPU', 'XFSZ', 'SYS'].map(prefixed)]);

/** Ctrl-C and a closed pipe. */
export const EVERYDAY_SIGNALS = ['SIGINT', 'SIGPIPE'];
/** What a program sends to the helpers that it no longer needs. */
export const STOP_REQUESTS = ['SIGTERM', 'SIGHUP'];

/** 9 gives SIGKILL and 40 SIGRTMIN+6. Zero and numbers that are no signal give undefined. */
export function signalName(number: number): string | undefined {
  if (!Number.isInteger(number) || number < 1 || number > RTMAX) return undefined;
  if (number >= RTMIN) return `SIGRTMIN+${number - RTMIN}`;
  return prefixed(NAMES[number - 1] ?? String(number));
}

/** Accepts 9, KILL, SIGKILL, sigkill and RTMIN+6. */
export function signalNumber(spelling: string): number | undefined {
  const bare = spelling.trim().toUpperCase().replace(/^SIG/, '');
  const realTime = /^RT(MIN|MAX)([+-]\d+)?$/.exec(bare);
  let number = NAMES.indexOf(ALIASES[bare] ?? bare) + 1;
  if (realTime) number = (realTime[1] === 'MIN' ? RTMIN : RTMAX) + Number(realTime[2] ?? 0);
  else if (/^\d+$/.test(bare)) number = Number(bare);
  return signalName(number) === undefined ? undefined : number;
}

/** The canonical name for any spelling that signalNumber accepts. */
export function parseSignal(spelling: string | undefined): string | undefined {
  return signalName(signalNumber(spelling ?? '') ?? 0);
}

/** Whether the signal ends a process that does not handle it. */
export function isTerminating(signal: string): boolean {
  return !HARMLESS.has(signal);
}

export function isFaultSignal(signal: string | undefined): boolean {
  return signal !== undefined && FAULTS.has(signal);
}

export function dumpsCore(signal: string | undefined): boolean {
  return signal !== undefined && DUMPS_CORE.has(signal);
}

/** The signal that a shell reports with this exit code, if any. */
export function passedOnSignal(exitCode: number | undefined): string | undefined {
  return signalName((exitCode ?? 0) - 128);
}

export interface WaitStatus {
  signal?: string;
  exitCode?: number;
  coreDumped?: boolean;
}

export function decodeWaitStatus(status: number): WaitStatus {
  const number = status & 0x7f;
  if (number === 0) return { exitCode: (status >> 8) & 0xff };
  return { signal: signalName(number), coreDumped: (status & 0x80) !== 0 };
}

function prefixed(name: string): string {
  return `SIG${name}`;
}
