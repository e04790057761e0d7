import { factOf } from '../../../model/fact.ts';
import type { Fact, Statement, Subject } from '../../../model/fact.ts';
import { within } from '../../../model/nearness.ts';
import type { LogRecord } from '../../../model/record.ts';
import { multiLineRecognizer } from '../recognizer.ts';
import type { Read } from '../recognizer.ts';
import { masterNamed } from './master.ts';
import { message } from './message.ts';
import { ended, NOTICE_MS, statusOf, stopOrder } from './statements.ts';

type Line = Statement | { kind: 'shutdown' } | { kind: 'terminated'; pid: number };

const NAME = 'postgres';
/** The usual log_line_prefix has the pid in brackets. Its text, which clients can choose, comes after the level. */
const BACKEND = /\[(?<pid>\d+)(?:-\d+)?\](?:(?![A-Z]{3}: )[^"']){0,120}?/;

export const postgres = multiLineRecognizer<Line>({
  name: 'PostgreSQL',
  killer: { ...masterNamed(NAME, 'postmaster'), units: /^postgresql(?:$|[-@.])/ },
  writers: /^(?:postgres|postmaster|pg_ctl)/,
  patterns: [
    {
      sample:
        '2031-03-04 10:00:00 UTC [700] LOG:  server process (PID 710) was terminated by signal 9: Killed',
      regex: message(
        /(?:background worker "[^"]{1,100}" )?\(PID (?<pid>\d+)\) /,
        /was terminated by signal (?<signal>\d+)|exited with exit code (?<code>\d+)/,
      ),
      read: (groups, record) =>
        quotesClient(record)
          ? undefined
          : ended('PostgreSQL', { pid: Number(groups.pid), comm: NAME }, statusOf(groups)),
    },
    {
      sample: '[711] WARNING:  terminating connection because of crash of another server process',
      regex: message(BACKEND, /WARNING: terminating connection because of crash of another/),
      read: ({ pid }, record) =>
        quotesClient(record)
          ? undefined
          : stopOrder(
              NAME,
              { pid: Number(pid) },
              'PostgreSQL told it to exit, like every session, because another server process had died',
              { trigger: { kind: 'sibling' } },
            ),
    },
    {
      sample: '[712] app@shop FATAL:  terminating connection due to administrator command',
      regex: message(BACKEND, /FATAL: terminating connection due to administrator command/),
      read: ({ pid }, record) =>
        quotesClient(record) ? undefined : { kind: 'terminated', pid: Number(pid) },
    },
    {
      sample: '[700] LOG:  received fast shutdown request',
      regex: message(/LOG: received fast shutdown request/),
      read: (_, record) => (quotesClient(record) ? undefined : { kind: 'shutdown' }),
    },
  ],
  assemble,
});

function quotesClient({ text }: LogRecord): boolean {
  return /\b(?:STATEMENT|DETAIL|ERROR|CONTEXT|QUERY|statement|execute \S{1,64}): /.test(text);
}

/** A backend logs the same line for a SIGTERM from anyone, so only a shutdown just before tells whose it was. */
function assemble(reads: Read<Line>[]): Fact[] {
  let shutdown: LogRecord | undefined;
  return reads.flatMap(({ line, record }): Fact[] => {
    if (line.kind === 'shutdown') shutdown = record;
    if (line.kind === 'shutdown') return [];
    const stopped = (subject: Subject): Fact[] => {
      const stop = stopOrder(NAME, subject, 'PostgreSQL ended it while shutting down', { routine: true });
      return shutdown && within(shutdown, record, 0, NOTICE_MS) ? [factOf(stop, record, shutdown)] : [];
    };
    // A background worker answers the shutdown with exit code 1.
    if (line.kind !== 'terminated')
      return [
        ...(line.kind === 'ended' && line.exitCode === 1 ? stopped(line.subject) : []),
        factOf(line, record),
      ];
    const subject = { pid: line.pid, comm: NAME };
    const end = factOf({ ...ended('PostgreSQL', subject, { exitCode: 1 }), caught: 'SIGTERM' }, record);
    const stops = stopped(subject);
    if (stops.length > 0) return [...stops, end];
    const kill: Statement = {
      kind: 'kill',
      cause: 'peer-signal',
      subject,
      certainty: 'presumed',
      signal: 'SIGTERM',
      reason:
        'PostgreSQL logged that its session was ended by an administrator, as pg_terminate_backend() or kill does',
      inference: 'that the SIGTERM did not come from its postmaster, which logged no shutdown',
    };
    return [factOf(kill, record), end];
  });
}
