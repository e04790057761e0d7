import { distinct, groupBy } from '../../../model/collections.ts';
import { factOf } from '../../../model/fact.ts';
import type { Fact, Seen, Subject } from '../../../model/fact.ts';
import { elapsed, isAfter, isNear, within } from '../../../model/nearness.ts';
import type { LogRecord } from '../../../model/record.ts';
import { passedOnSignal } from '../../../model/signals.ts';
import { formatDuration } from '../../../model/units.ts';
import { multiLineRecognizer } from '../recognizer.ts';
import type { Read } from '../recognizer.ts';
import { inWrittenOrder } from '../written-order.ts';
import { ENDING_MS, infoOf, jobFacts, stepsFacts } from './slurm-ending.ts';
import { SLURM_PATTERNS } from './slurm-lines.ts';
import type { SlurmLine } from './slurm-lines.ts';
import { STATUS_PATTERNS, withStatusesRead } from './slurm-status.ts';
import type { StatusLine } from './slurm-status.ts';

export const slurm = multiLineRecognizer<SlurmLine | StatusLine>({
  name: 'Slurm',
  writers: /^(?:slurm(?:stepd|ctld|d)(?:-.*)?|srun|salloc|sacct|scontrol)$/,
  // Debian installs each program under a longer name.
  killer: {
    cause: 'supervisor',
    names: ['slurmstepd', 'slurmd', 'slurmstepd-wlm', 'slurmd-wlm'],
    reach: ['system'],
  },
  patterns: [...SLURM_PATTERNS, ...STATUS_PATTERNS],
  assemble(given) {
    const vouched = given.map(({ line, record }) => ({ line, record: asSystems(record) }));
    const reads = inWrittenOrder(withStatusesRead(vouched), leadsTo);
    return [...linesByJob(reads)].flatMap(([job, lines]) => factsOf(job, lines));
  },
});

/** The controller runs under an account of its own, and from its service it speaks for every user's jobs. */
function asSystems(record: LogRecord): LogRecord {
  const isService = record.fields?._SYSTEMD_CGROUP === '/system.slice/slurmctld.service';
  return isService ? { ...record, authorUid: undefined } : record;
}

function leadsTo(first: SlurmLine, second: SlurmLine): boolean {
  return first.type === 'mention' && second.type === 'stop' && second.why === 'step-cancel';
}

/** Each job's lines, under the id that its cgroup has. */
function linesByJob(reads: readonly Read<SlurmLine>[]): Map<string, Read<SlurmLine>[]> {
  const rawIds = new Map(reads.flatMap(({ line }) => (line.rawId ? [[line.job, line.rawId] as const] : [])));
  const tasks = groupBy(rawIds, ([task]) => task?.split('_')[0]);
  const idOf = ({ job }: SlurmLine): string | undefined => rawIds.get(job) ?? job;
  const jobs = distinct(reads.map(({ line }) => idOf(line)));
  const byJob = new Map<string, Read<SlurmLine>[]>();
  for (const [index, read] of reads.entries()) {
    // srun names the step that it ends directly after the task that failed.
    const next = reads[index + 1];
    const isNamedNext = next?.line.type === 'mention' && next.record.order === read.record.order + 1;
    const job = idOf(read.line) ?? (jobs.length === 1 ? jobs[0] : isNamedNext ? idOf(next.line) : undefined);
    // A request for an array is one for each of its tasks that is still running.
    const isForArray = ['request', 'refusal'].includes(read.line.type) && tasks.has(read.line.job ?? '');
    const running = (isForArray ? (tasks.get(read.line.job ?? '') ?? []) : [])
      .map(([, rawId]) => rawId)
      .filter((id) =>
        byJob
          .get(id)
          ?.every(
            ({ line, record }) =>
              line.type === 'start' || line.step !== undefined || !isAfter(read.record, record),
          ),
      );
    for (const id of distinct(isForArray && read.line.type === 'request' ? running : [job])) {
      if (!byJob.get(id)?.push(read)) byJob.set(id, [read]);
    }
  }
  return byJob;
}

function factsOf(job: string, lines: readonly Read<SlurmLine>[]): Fact[] {
  const { jobName, nodes, uid } = infoOf(lines);
  const arrayTask = lines.find(({ line }) => line.job?.includes('_'))?.line.job;
  const subject: Subject = { job, arrayTask, jobName, nodes, uid };
  const starts = lines
    .filter(({ line }) => line.type === 'start')
    .map(({ line, record }) =>
      factOf<Seen>({ kind: 'seen', subject, started: line.step === undefined }, record),
    );
  return [
    ...starts,
    ...endingsOf(lines)
      .map(withoutAnswerToKill)
      .flatMap((told) => [...jobFacts(subject, told), ...stepsFacts(subject, told)])
      .map((fact) => withRunTime(fact, starts)),
  ];
}

/** `srun -K` cancels a step with SIGTERM, so a task that died of SIGKILL just then was the reason and no victim. */
function withoutAnswerToKill(told: Read<SlurmLine>[]): Read<SlurmLine>[] {
  const exits = told.flatMap(({ line, record }) => (line.type === 'exit' ? { ...line, record } : []));
  if (!exits.some(({ status }) => passedOnSignal(status.exitCode) === 'SIGTERM')) return told;
  return told.filter(
    ({ line, record }) =>
      line.type !== 'stop' ||
      line.why !== 'step-cancel' ||
      !exits.some(
        (task) => task.step === line.step && task.status.signal === 'SIGKILL' && isNear(task.record, record),
      ),
  );
}

/** The daemons' logs do not give a job's time limit, but they show how long it had run. */
function withRunTime(fact: Fact, starts: readonly Fact<Seen>[]): Fact {
  if (fact.kind !== 'kill' || fact.trigger?.kind !== 'time-limit' || fact.trigger.used) return fact;
  const start = starts.findLast(({ started, at }) => started && isAfter(fact.at, at));
  const ran = start && elapsed(start.at, fact.at);
  return ran ? { ...fact, trigger: { ...fact.trigger, used: formatDuration(ran.latest) } } : fact;
}

/** Splits a job's lines where it ran on or was requeued. */
function endingsOf(lines: readonly Read<SlurmLine>[]): Read<SlurmLine>[][] {
  const endings: Read<SlurmLine>[][] = [];
  for (const read of lines) {
    const current = endings.at(-1);
    const last = current?.at(-1);
    // sacct gives a job's steps after the job, however long before it they ended.
    const isOneReport = read.line.step !== undefined && read.line.info && read.line.type !== 'start';
    const isRequeued =
      read.line.type === 'start' && read.line.step === undefined && last?.line.type !== 'start';
    if (last && !isRequeued && (isOneReport || within(last.record, read.record, ENDING_MS, ENDING_MS)))
      current?.push(read);
    else endings.push([read]);
  }
  return endings;
}
