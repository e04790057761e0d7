import { posix } from 'node:path';
import { memoize } from '../../../model/collections.ts';
import type { LogRecord } from '../../../model/record.ts';
import { HOUR, mergeSpans, overlaps } from '../../../model/time.ts';
import type { Span } from '../../../model/time.ts';
import type { Root } from '../../../platform/root.ts';
import { boundsAmong } from '../files/bounds.ts';
import { rotatedFiles } from '../files/rotated.ts';
import { Trouble } from '../files/trouble.ts';
import { isStep } from '../store.ts';
import type { Query, Store } from '../store.ts';
import { AuditFile } from './file.ts';
import { stampOf } from './lines.ts';
import { selectorFor } from './select.ts';

const DEFAULT_LOG = '/var/log/audit/audit.log';
/** A monitor can probe one pid every second for months. */
const MOST_MENTIONS = 6000;
/** Two files follow on if their event numbers do, give or take the events that interleave. */
const SERIAL_SLACK = 10;

export interface AuditStore extends Store {
  /** Whether the latest search for a target gave this event's system call. */
  hasGiven: (event: string) => boolean;
}

/** auditd's logs. `now` is given while auditd is writing to them. */
export function auditStore(root: Root, now?: number): AuditStore {
  const trouble = new Trouble();
  const log = /^log_file *= *(\S+)/m.exec(root.readText('/etc/audit/auditd.conf') ?? '')?.[1] ?? DEFAULT_LOG;
  const paths = rotatedFiles(root, log, trouble);
  const files = paths.map((path) => new AuditFile(root.resolve(path), posix.basename(path), trouble));
  const boundsOf = boundsAmong(files);
  const given = new Set<string>();
  const landmarksOf = memoize(async (file: AuditFile) => {
    const records: LogRecord[] = [];
    for await (const batch of file.events(
      selectorFor({ kind: 'landmarks', range: { earliest: 0, latest: 0 } }),
    ))
      records.push(...batch);
    return records;
  });

  async function* read(query: Query): AsyncGenerator<LogRecord[], void, undefined> {
    if (query.kind === 'landmarks')
      return yield* landmarks({ ...query.range, earliest: query.from ?? query.range.earliest });
    if (isStep(query, 'rest')) return;
    let mentions = 0;
    if ('step' in query) given.clear();
    for (const file of files) {
      if (!file.mayHold(query.range) || isLongBefore(file, query.range)) continue;
      if (query.kind === 'window') yield* file.window(query.range);
      else if (query.kind === 'deaths') yield* inRange(file.events(selectorFor(query)), query.range);
      else if (mentions < MOST_MENTIONS) {
        let newest: LogRecord[] = [];
        for await (const batch of inRange(file.events(selectorFor(query)), query.range))
          newest = [...newest, ...withoutProbes(batch)].slice(-MOST_MENTIONS);
        mentions += newest.length;
        for (const stamp of newest.map(({ text }) => stampOf(text)))
          if (stamp?.type === 'SYSCALL') given.add(stamp.event);
        yield newest;
      }
    }
  }

  /** Spares decompressing a file, where both its time and a later file show that it is too old. */
  function isLongBefore(file: AuditFile, { earliest }: Span): boolean {
    const isReached = ({ span }: AuditFile): boolean => span !== undefined && span.earliest <= earliest;
    return !file.span && boundsOf(file).latest < earliest - HOUR && files.some(isReached);
  }

  /** What was being recorded depends on all that happened since the rules were last seen working. */
  async function* landmarks(range: Span): AsyncGenerator<LogRecord[], void, undefined> {
    for (const file of files) {
      if (!file.mayHold({ earliest: -Infinity, latest: range.latest })) continue;
      const records = await landmarksOf(file);
      yield records;
      const settles = ({ text, time }: LogRecord): boolean =>
        (time?.latest ?? 0) < range.earliest && /type=(DAEMON_START|OBJ_PID) /.test(text);
      if (records.some(settles)) return;
    }
  }

  return {
    read,
    hasGiven: (event) => given.has(event),
    coverage: () =>
      Promise.resolve({
        source: 'audit',
        ...trouble.summary(`no ${log}`),
        spans: spansOf(
          files.filter((file) => !trouble.failed(file.name)),
          files[0],
          now,
        ),
        gaps: files.flatMap((file) => file.gaps),
      }),
  };
}

function spansOf(
  files: readonly AuditFile[],
  current: AuditFile | undefined,
  now: number | undefined,
): Span[] {
  const spans = files.flatMap((file, index) => {
    const { span, edges } = file;
    const next = files[index - 1]?.edges.first;
    if (!span) return [];
    if (file === current) return { ...span, latest: Math.max(span.latest, now ?? 0) };
    const followsOn =
      next &&
      (next.type === 'DAEMON_ROTATE'
        ? next.time - span.latest < 1000
        : Math.abs(next.serial - (edges.last?.serial ?? NaN)) <= SERIAL_SLACK);
    return followsOn ? { ...span, latest: Math.max(span.latest, next.time) } : span;
  });
  return mergeSpans(spans);
}

async function* inRange(
  batches: AsyncIterable<LogRecord[]>,
  range: Span,
): AsyncGenerator<LogRecord[], void, undefined> {
  for await (const batch of batches) yield batch.filter(({ time }) => time && overlaps(time, range));
}

/** Of the probes with signal 0, the last is enough to show that the process was alive. */
function withoutProbes(records: LogRecord[]): LogRecord[] {
  const probes = new Set(
    records
      .filter(({ text }) => / a0=\w+ a1=0 /.test(text))
      .slice(0, -1)
      .map(({ order }) => order),
  );
  return records.filter(({ order }) => !probes.has(order));
}
