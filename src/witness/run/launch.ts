import { messageOf } from '../../model/errors.ts';
import { startFailure } from '../../model/ledger-format.ts';
import { EVERYDAY_SIGNALS, passedOnSignal } from '../../model/signals.ts';
import { SECOND } from '../../model/time.ts';
import { largestChildKiB, type ChildEnd } from '../../platform/children.ts';
import { loadLibc } from '../../platform/libc.ts';
import { NewPids } from '../../platform/new-pids.ts';
import { isRunning } from '../../platform/proc.ts';
import { readRunning } from '../ledger/running.ts';
import { follow } from './follow.ts';
import { rawWords, takeInherited } from './inherited.ts';
import { JobRecord } from './job-record.ts';
import { shellCode } from './job.ts';
import { MemoryWatch } from './memory-watch.ts';
import { startNativeJob } from './native-job.ts';
import { say, writeError } from './say.ts';

/** Whoever waits for the job is kept waiting by the verdict. */
const LONGEST_VERDICT_MS = 20 * SECOND;

export interface JobEnd {
  pid: number;
  at: number;
}

interface Launch {
  command: string[];
  tag?: string;
  /** Says what ended the job, after an abnormal end. */
  verdict?: (end: JobEnd) => Promise<string>;
}

/** Runs a command, keeps its ledger, and ends as it ended. It returns only where it cannot do the last. */
export async function launch({ command, tag, verdict }: Launch): Promise<number> {
  const inherited = takeInherited();
  const words = rawWords(command);
  // This overwrites the command line, so that a pattern meant for the job does not match us.
  process.title = 'whokilled';
  const libc = loadLibc();
  const memory = new MemoryWatch();
  const newPids = new NewPids();
  const job = libc
    ? startNativeJob(libc, words, inherited)
    : await (await import('./plain-job.ts')).startPlainJob(command, inherited);
  if (typeof job === 'string') {
    const exitCode = job === 'ENOENT' ? 127 : 126;
    say(`${command[0]}: ${startFailure(job)}`);
    new JobRecord(process.pid, command, tag).failedToStart(job, exitCode);
    return exitCode;
  }

  const record = new JobRecord(job.pid, command, tag);
  record.launched({ ownsOrphans: job.ownsOrphans, oomKillsBefore: memory.machineBefore });
  await settleLostJobs().catch(() => undefined);
  const warn = verdict && say;
  const { end, at, lostChild, sampler } = await follow(job, record, { memory, newPids, warn });
  job.release();
  sampler?.finish({
    succeeded: end.exitCode === 0 && !lostChild,
    peakResidentKiB: libc && largestChildKiB(libc),
  });

  if (end.signal === undefined && end.exitCode === undefined)
    say('without koffi, this exit 0 cannot be told from a real-time signal');
  if (verdict && (lostChild || isAbnormal(end))) {
    const tooLong = new Promise<string>((resolve) => {
      setTimeout(
        resolve,
        LONGEST_VERDICT_MS,
        `whokilled: the logs are slow; ask: whokilled ${job.pid}`,
      ).unref();
    });
    await Promise.race([verdict({ pid: job.pid, at }), tooLong]).then(writeError, (error) =>
      say(`no verdict: ${messageOf(error)}`),
    );
  }
  return job.endLikewise(end);
}

async function settleLostJobs(): Promise<void> {
  if (readRunning(isRunning).length > 0) (await import('../ledger/settle.ts')).settle();
}

/** A signal, or the code by which a wrapper reports one. */
function isAbnormal(end: ChildEnd): boolean {
  const signal = passedOnSignal(shellCode(end));
  return signal !== undefined && !EVERYDAY_SIGNALS.includes(signal);
}
