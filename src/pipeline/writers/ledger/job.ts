import type { Detail, Ended, Fact, OomCounters, Subject } from '../../../model/fact.ts';
import { startFailure, TIMED_OUT } from '../../../model/ledger-format.ts';
import type { EntryOf, LedgerProcess } from '../../../model/ledger.ts';
import { parseSignal, passedOnSignal } from '../../../model/signals.ts';
import { DAY } from '../../../model/time.ts';
import type { Testimony } from './testimony.ts';
import { timeoutFacts } from './timeouts.ts';

const OBSERVER = 'its launcher';
const MOST_SURVIVORS_NAMED = 4;

const TERMINAL_EVENTS: Record<string, string> = {
  SIGINT: 'Ctrl-C was pressed at its terminal',
  SIGQUIT: 'Ctrl-\\ was pressed at its terminal',
  SIGHUP: 'its terminal hung up',
};

export function sightingFacts(entry: EntryOf<'launch' | 'tag'>, testimony: Testimony): Fact[] {
  const subject = testimony.subject(entry.process);
  if (!subject) return [];
  const { launcher, ended, time } = entry.lastSeen ?? {};
  const remark = 'its launcher last reported on it then';
  return [
    testimony.fact({ kind: 'seen', subject, started: entry.kind === 'launch' }),
    ...(launcher && !ended ? [testimony.fact({ kind: 'seen', subject, remark }, time)] : []),
  ];
}

export function exitFacts(entry: EntryOf<'exit'>, testimony: Testimony): Fact[] {
  const own = testimony.subject(entry.process);
  if (!own) return [];
  const subject = entry.job && own.pid !== undefined ? { ...own, launchedPid: entry.job.pid } : own;
  return [
    entry.launcherLost ? lastSighting(entry, subject, testimony) : endFact(entry, subject, testimony),
    ...counterFacts(entry, subject, testimony),
    ...descendantFacts(entry, testimony),
    ...timeoutFacts(entry, testimony),
  ];
}

function endFact(entry: EntryOf<'exit'>, subject: Subject, testimony: Testimony): Fact {
  const { exitCode, coreDumped, lastAlive, time, startError } = entry;
  const ended: Ended = {
    kind: 'ended',
    subject,
    observer: OBSERVER,
    signal: parseSignal(entry.signal),
    exitCode,
    coreDumped,
    startFailure: startError && startFailure(startError),
    details: [...partOf(entry), ...wrapperHint(entry), ...leftRunning(entry)],
  };
  return testimony.fact(ended, lastAlive, time);
}

/** Nobody saw this end, so it must not outweigh a source that did. */
function lastSighting(entry: EntryOf<'exit'>, subject: Subject, testimony: Testimony): Fact {
  const { withinMs } = entry.launcherLost ?? {};
  if (withinMs === undefined)
    return testimony.fact({ kind: 'seen', subject, remark: 'it outlived its launcher, and is gone now' });
  const latest = new Date(Date.parse(entry.time) + Math.min(withinMs, DAY)).toISOString();
  return testimony.fact(
    { kind: 'seen', subject, vanished: true, details: leftRunning(entry) },
    entry.time,
    latest,
  );
}

function partOf({ job }: EntryOf<'exit'>): Detail[] {
  return job ? [{ label: 'Part of', text: `${named(job)}${job.tag ? `, tag ${job.tag}` : ''}` }] : [];
}

function leftRunning({ descendants = [] }: EntryOf<'exit'>): Detail[] {
  const survivors = descendants.filter(({ survived }) => survived);
  const more = survivors.length - MOST_SURVIVORS_NAMED;
  const names = `${survivors.slice(0, MOST_SURVIVORS_NAMED).map(named).join(', ')}${more > 0 ? ` and ${more} more` : ''}`;
  return survivors.length > 0 ? [{ label: 'Outlived', text: `it left running: ${names}` }] : [];
}

function named({ comm = 'a process', pid }: LedgerProcess): string {
  return `${comm} (pid ${pid})`;
}

/** Without the child's status nothing can be concluded, but the reader should know where to look. */
function wrapperHint({ exitCode = 0, descendants = [], process }: EntryOf<'exit'>): Detail[] {
  const signal = passedOnSignal(exitCode);
  const child = descendants.findLast(({ ppid, survived }) => ppid === process.pid && !survived);
  if (!signal || !child || child.signal || child.exitCode !== undefined) return [];
  return [
    {
      label: 'Child',
      text: `${named(child)} ended just before; a wrapper exits ${exitCode} if its child dies of ${signal}`,
    },
  ];
}

function counterFacts(entry: EntryOf<'exit'>, subject: Subject, testimony: Testimony): Fact[] {
  const { oomKills: { machine, cgroup } = {}, lowestAvailableKiB } = entry;
  const counters: OomCounters = { kind: 'oom-counters', subject, machine, lowestAvailableKiB };
  if (cgroup?.heldToEnd) counters.cgroup = { before: cgroup.before, after: cgroup.after };
  const known = machine ?? counters.cgroup ?? lowestAvailableKiB;
  return known === undefined ? [] : [testimony.fact(counters)];
}

function descendantFacts(entry: EntryOf<'exit'>, testimony: Testimony): Fact[] {
  const { exitCode = 0, oomKills: { machine } = {}, process } = entry;
  const passesOnAnEnd = exitCode > 128 || exitCode === TIMED_OUT;
  return (entry.descendants ?? []).flatMap((descendant) => {
    const own = testimony.subject(descendant);
    if (own?.pid === undefined || (!passesOnAnEnd && descendant.exitCode !== undefined)) return [];
    const subject = { ...own, launchedPid: process.pid };
    const seen = testimony.fact({ kind: 'seen', subject }, descendant.lastAlive);
    // An abnormal end has an entry of its own. Here, another source may know more than the launcher did.
    if (descendant.survived || !passesOnAnEnd) return [seen];
    const status = descendant.signal
      ? { signal: parseSignal(descendant.signal) }
      : { exitCode: descendant.exitCode };
    return [
      seen,
      testimony.fact(
        { kind: 'ended', subject, observer: OBSERVER, ...status },
        descendant.lastAlive,
        entry.time,
      ),
      ...(machine ? [testimony.fact({ kind: 'oom-counters', subject, machine })] : []),
    ];
  });
}

/** The launcher is only the messenger of what it passes on, so it is never given as the sender. */
export function receivedSignalFacts(entry: EntryOf<'signal'>, testimony: Testimony): Fact[] {
  const subject = testimony.subject(entry.process);
  const signal = parseSignal(entry.signal);
  if (!subject || !signal) return [];

  const reason = entry.sender === 'kernel' ? TERMINAL_EVENTS[signal] : undefined;
  if (reason) {
    return [
      testimony.fact({ kind: 'kill', cause: 'kernel-signal', certainty: 'ordered', subject, signal, reason }),
    ];
  }
  const sender = typeof entry.sender === 'object' ? testimony.actor(entry.sender) : undefined;
  if (sender) {
    const means = entry.forwarded ? 'kill, passed on by its launcher' : 'kill';
    return [testimony.fact({ kind: 'signal', subject, signal, sender, result: 'accepted', means })];
  }
  const remark = entry.forwarded
    ? `its launcher was sent ${signal} and passed it on`
    : `it and its launcher were sent ${signal}`;
  return [testimony.fact({ kind: 'seen', subject, remark })];
}
