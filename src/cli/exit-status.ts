import type { Report } from '../model/report.ts';
import { shellCommand } from '../model/shell.ts';
import { isFaultSignal, passedOnSignal } from '../model/signals.ts';
import { listDeaths } from '../pipeline/investigate/list.ts';
import { rowCommand } from '../pipeline/render/reproduce.ts';
import { evidenceOptions } from './flags/evidence.ts';
import { askingOf } from './flags/filters.ts';
import type { LookUpFlags } from './look-up.ts';

const DEATHS_SEARCHED = 50;
const MOST_SHOWN = 3;
const OWN_MEANINGS: Record<number, string> = {
  124: 'what timeout(1) returns when the time is up',
  126: 'what a shell returns for a command that it cannot run',
  127: 'what a shell returns for a command that it cannot find',
};
const USUAL_SENDERS: Record<string, string> = {
  SIGHUP: 'a terminal or login that closed',
  SIGINT: 'Ctrl-C',
  SIGABRT: "the program's own abort(), after an error that it printed",
  SIGKILL: 'an OOM killer, a manager whose stop timed out, or kill -9',
  SIGPIPE: 'writing to a pipe whose reader has gone',
  SIGTERM: 'a manager that stops a job, a shutdown, or kill',
  SIGXCPU: 'a limit on CPU time',
  SIGXFSZ: 'a limit on file size',
};

/** Adds what a number means as an exit status, and the latest deaths that would have given it. */
export async function withExitStatus(report: Report, status: number, flags: LookUpFlags): Promise<Report> {
  const signal = passedOnSignal(status);
  const meaning = signal
    ? `128 + ${status - 128}: ended by ${signal}${sendersOf(signal)}`
    : OWN_MEANINGS[status];
  if (meaning === undefined) return report;
  const { deaths } = await listDeaths({ ...askingOf(flags), limit: DEATHS_SEARCHED }, evidenceOptions(flags));
  const fitting = deaths
    .filter(({ end }) => end?.exitCode === status || (signal !== undefined && end?.signal === signal))
    .slice(-MOST_SHOWN);
  const rows = fitting.map(({ end, summary }) =>
    [end?.time?.replace(/\.\d+Z$/, 'Z'), summary].filter(Boolean).join(' '),
  );
  const latest = fitting.at(-1);
  return {
    ...report,
    summary: `${report.summary} As an exit status, ${status} is ${meaning}.`,
    context: [
      ...(latest ? rows : ['none of the latest deaths on record']).map((text) => ({ label: 'Fits', text })),
      ...report.context,
    ],
    next: latest ? `For the latest that fits: \`${shellCommand(rowCommand(latest))}\`` : report.next,
  };
}

function sendersOf(signal: string): string {
  const senders = USUAL_SENDERS[signal] ?? (isFaultSignal(signal) ? 'a fault in the program' : undefined);
  return senders ? `, which usually comes from ${senders}` : '';
}
