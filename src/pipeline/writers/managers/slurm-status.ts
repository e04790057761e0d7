// What sacct, scontrol and seff print, and the job completion log. Each becomes the line that slurmctld would have logged.
import { distinct, firstDefined, lookUpWord } from '../../../model/collections.ts';
import type { LogRecord } from '../../../model/record.ts';
import { signalName } from '../../../model/signals.ts';
import { optionalNumber } from '../recognizer.ts';
import type { Pattern, Read } from '../recognizer.ts';
import { wording } from '../wording.ts';
import { REST } from './message.ts';
import { JOB, stateLine } from './slurm-lines.ts';
import type { JobInfo, SlurmLine } from './slurm-lines.ts';

/** Values by sacct's names for them, in lower case. */
type Fields = Partial<Record<string, string>>;

export type StatusLine =
  | { type: 'header'; names: string[] }
  | { type: 'ruler' }
  | { type: 'row'; fields: Fields }
  /** One line of a job's block. */
  | { type: 'fields'; fields: Fields };

const STATE =
  /(?<state>(?:TIMEOUT|CANCELLED|OUT_OF_ME|PREEMPTED|NODE_FAIL|DEADLINE|FAILED|COMPLETED)[A-Z+]{0,4}(?: by \d+(?![\d+]))?)/;
const FINAL_STATE =
  /^(TIMEOUT|CANCELLED|OUT_OF_ME|PREEMPTED|NODE_FAIL|DEADLINE|FAILED|COMPLETED)(?:\sby\s(\d+)$)?/;
const SEFF_NAMES = { ID: 'jobid', 'Wall-clock time': 'elapsed', Utilized: 'maxrss' };
/** sacct prints an exit code above 127 less 128, and these are far likelier a shell's 137, 139 and 143. */
const AMBIGUOUS_CODE = /^(9|11|15):0$/;
const UNITS = 'KMGT';

export const STATUS_PATTERNS: readonly Pattern<StatusLine>[] = [
  {
    sample: 'JobID    JobName  Partition    Account  AllocCPUS      State ExitCode',
    role: 'context',
    regex: wording(/JobID(?:Raw)?[\s|].{0,400}?\bState\b/),
    read: (_, { text }) => ({
      type: 'header',
      names: text
        .trim()
        .toLowerCase()
        .split(/[\s|]+/),
    }),
  },
  {
    sample: '------------ ---------- ----------',
    role: 'context',
    regex: /^(?:-{3,200}\s{1,4}){2,60}-{3,200}\s{0,4}$/,
    read: () => ({ type: 'ruler' }),
  },
  {
    sample: '88120   fit   gpu   lab   8   CANCELLED by 1000   0:0',
    regex: wording(JOB, /(?<step>\.[\w+]{1,12})?(?=[\s|]).{0,400}?(?<=[\s|])/, STATE, /(?![^\s|])/, REST),
    read: ({ job, step = '', state = '', rest = '' }, { text }) => {
      // A time or an exit code, which sacct prints by default, tells its rows from other tables.
      const isSure = /\d:\d/.test(text) || state.startsWith('OUT_OF_ME') || step !== '';
      const exitcode = /^[\s|]+(\d+:\d+)(?![\d:])/.exec(rest)?.[1];
      return {
        type: 'row',
        fields: { jobid: `${job}${step}`, state, exitcode, sure: isSure ? 'yes' : undefined },
      };
    },
  },
  {
    sample: 'JobState=TIMEOUT Reason=TimeLimit Dependency=(null)',
    regex: wording(/(?:JobId=\d.{1,2000}? )?JobState=[A-Z_]{3,20} /),
    read: pairsOf,
  },
  {
    sample: 'RunTime=00:01:25 TimeLimit=00:01:00 TimeMin=N/A',
    role: 'context',
    regex: wording(
      /JobId=\d+ (?:Array\S{1,60} ){0,3}JobName=|UserId=\S{1,80} GroupId=|Requeue=\d Restarts=|RunTime=\S{1,20} TimeLimit=|StartTime=\S{1,30} EndTime=|NodeList=\S{1,500}\s*$|(?:Req|Alloc)?TRES=cpu=/,
    ),
    read: pairsOf,
  },
  {
    sample: 'State: TIMEOUT (exit code 0)',
    regex: wording(/State: /, STATE, / \(exit code (?<code>\d+)\)/),
    read: ({ state, code }) => ({ type: 'fields', fields: { state, exitcode: `${code}:0` } }),
  },
  {
    sample: 'Memory Utilized: 3.91 GB',
    role: 'context',
    regex: wording(
      /Job (?<job>ID|Wall-clock time)|Memory (?<memory>Utilized)/,
      /: (?<value>[\d:.-]{1,20}(?: [KMGT]B)?)/,
    ),
    read: ({ job, memory, value }) => ({
      type: 'fields',
      fields: { [lookUpWord(SEFF_NAMES, (job ?? memory)?.replace(/\s+/, ' ')) ?? '']: value },
    }),
  },
  {
    sample: 'Array Job ID: 88120_3',
    role: 'context',
    regex: wording(/Array Job ID: (?<array>\d{1,10})_(?<task>\d{1,10})/),
    read: ({ array, task }) => ({ type: 'fields', fields: { arrayjobid: array, arraytaskid: task } }),
  },
  {
    sample: 'Memory Efficiency: 97.75% of 4.00 GB (4.00 GB/node)',
    role: 'context',
    regex: wording(/Memory Efficiency: [\d.]{1,8}% of (?<reqmem>[\d.]{1,12} [KMGT]B)/),
    read: ({ reqmem }) => ({ type: 'fields', fields: { reqmem } }),
  },
];

function pairsOf(_: unknown, { text }: LogRecord): StatusLine {
  // A job's name is its owner's choice, and may look like further pairs.
  const plain = text.replace(
    /(\b(?:Job)?Name=\S{1,200}(?!\S)).{0,400}?(?=\s(?:UserId=|JobState=\S{1,20} Partition=)|$)/,
    '$1',
  );
  const pairs = [...plain.matchAll(/(?<!\S)(\w{1,20})=(\S{1,500})/g)].map(([, name = '', value]) => ({
    [name.toLowerCase()]: value,
  }));
  const all: Fields = firstDefined(pairs);
  const fields = {
    ...all,
    state: all.jobstate,
    jobname: all.jobname ?? all.name,
    elapsed: all.runtime,
    timelimit: all.timelimit?.replace(/^\d+$/, clockOfMinutes),
    uid: /\((\d+)\)/.exec(all.userid ?? '')?.[1],
    reqmem: /\bmem=([\d.]+[KMGT])/.exec(all.alloctres ?? all.tres ?? all.reqtres ?? '')?.[1],
  };
  return { type: 'fields', fields };
}

/** The completion log gives a time limit in minutes, and the commands as a clock does. */
function clockOfMinutes(minutes: string): string {
  return [Math.floor(Number(minutes) / 60), Number(minutes) % 60, 0]
    .map((part) => String(part).padStart(2, '0'))
    .join(':');
}

/** Replaces the lines of each table row and each block by one line about its job or step. */
export function withStatusesRead(reads: readonly Read<SlurmLine | StatusLine>[]): Read<SlurmLine>[] {
  let names: string[] | undefined;
  let ruler: string | undefined;
  let block: Read<{ fields: Fields }>[] = [];
  const parts = reads.flatMap(({ line, record }): (Read<SlurmLine> | typeof block)[] => {
    if (line.type === 'header') [names, ruler] = [line.names, undefined];
    else if (line.type === 'ruler') ruler = record.text;
    else if (line.type === 'row') {
      const fields: Fields = firstDefined([line.fields, cellsOf(record.text, names ?? [], ruler)]);
      return (fields.sure ?? names) ? [[{ line: { fields: { ...fields, isRow: 'yes' } }, record }]] : [];
    } else if (line.type !== 'fields') return [{ line, record }];
    else {
      if (line.fields.jobid ?? (line.fields.state && block.some((read) => read.line.fields.state)))
        block = [];
      return block.push({ line, record }) === 1 ? [block] : [];
    }
    return [];
  });
  return parts.flatMap((part) => (Array.isArray(part) ? statusOf(part) : part));
}

function cellsOf(text: string, names: readonly string[], ruler: string | undefined): Fields {
  const columns = [...(ruler ?? '').matchAll(/-+/g)];
  const isAligned = columns.length === names.length && columns.every(({ index }) => !text[index - 1]?.trim());
  const cells = text.includes('|')
    ? text.split('|')
    : isAligned
      ? columns.map(({ 0: dashes, index }) => text.slice(index, index + dashes.length).trim())
      : text.replace(/\sby\s\d+/, '').split(/\s+/);
  // Without separators or columns, an empty cell would shift those behind it.
  if (cells.length < names.filter(Boolean).length) return {};
  return Object.fromEntries(names.map((name, index) => [name, cells[index] || undefined]));
}

function statusOf(block: readonly Read<{ fields: Fields }>[]): Read<SlurmLine>[] {
  const fields: Fields = firstDefined(block.map(({ line }) => line.fields));
  const told = block.find(({ line }) => line.fields.state) ?? block[0];
  const [id, step] = fields.jobid?.split('.') ?? [];
  const task = /^\d+$/.test(fields.arraytaskid ?? '')
    ? `${fields.arrayjobid}_${fields.arraytaskid}`
    : undefined;
  const raw = task ? id : fields.jobidraw?.split('.')[0];
  const about = {
    job: task ?? id,
    rawId: raw === (task ?? id) ? undefined : raw,
    step,
    info: infoOf(fields, step),
  };
  const [, state, uid] = FINAL_STATE.exec(fields.state ?? '') ?? [];
  if (!told) return [];
  if (!state) return [{ line: { ...about, type: 'mention' }, record: told.record }];
  const [dated] = distinct(block.map(({ line, record }) => (line.fields.endtime ? record : undefined)));
  const record = {
    ...told.record,
    time: told.record.time ?? dated?.time,
    zoneAssumed: (dated ?? told.record).zoneAssumed,
  };
  return [{ line: { ...about, ...lineOf(state, uid, fields, step) }, record }];
}

function lineOf(
  state: string,
  uid: string | undefined,
  { exitcode, isRow }: Fields,
  step?: string,
): SlurmLine {
  const code = isRow && state === 'FAILED' && AMBIGUOUS_CODE.exec(exitcode ?? '')?.[1];
  if (code && step === undefined) {
    const meaning = `sacct prints ${code}:0 for exit code ${128 + Number(code)} too, with which a script passes on a ${signalName(Number(code))} of its command`;
    return { type: 'unclear', meaning };
  }
  // A step says CANCELLED for any signal, and also when its job timed out.
  const line = stateLine(step !== undefined && state === 'CANCELLED' ? 'FAILED' : state, uid, exitcode);
  if (step === undefined || line.type === 'oom' || line.type === 'stop') return line;
  return line.type === 'exit' && !code ? { type: 'done', status: line.status } : { type: 'mention' };
}

function infoOf(fields: Fields, step: string | undefined): JobInfo {
  const memoryUsedKiB = kibOf(fields.maxrss);
  if (step !== undefined) return { memoryUsedKiB };
  const duration = (text: string = ''): string | undefined =>
    /^[\d-]+:[\d:]+$/.test(text) ? text : undefined;
  return {
    // A name that does not fit its column ends in a plus.
    jobName: fields.jobname?.endsWith('+') ? undefined : fields.jobname,
    uid: optionalNumber(fields.uid),
    nodes: /^[\w[\],.-]+$/.exec(fields.nodelist ?? '')?.[0],
    timeLimit: duration(fields.timelimit),
    elapsed: duration(fields.elapsed),
    memoryLimitKiB: kibOf(fields.reqmem),
    memoryUsedKiB,
  };
}

/** "4000M", "4Gn" or "3.91 GB". An amount for each CPU, "4Gc", says nothing of the whole. */
function kibOf(amount: string = ''): number | undefined {
  const [, number, unit = ''] = /^([\d.]+)\s?([KMGT])[Bn]?$/.exec(amount) ?? [];
  return Number(number) * 1024 ** UNITS.indexOf(unit) || undefined;
}
