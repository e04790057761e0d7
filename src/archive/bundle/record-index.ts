import type { Scene } from '../../pipeline/judge/scene.ts';
import { sceneOf } from '../../pipeline/investigate/inquiry.ts';
import { distinct, groupBy, once } from '../../model/collections.ts';
import type { Dossier } from '../../model/dossier.ts';
import type { Fact } from '../../model/fact.ts';
import { recordKey, type LogRecord } from '../../model/record.ts';

const COMMAND_RECORD = /\b(?:proctitle|cmd|argc|COMMAND)=|\) CMD \(/;
const COMMAND_MEMBER = /"(commandLine|cwd)": ?"(?:[^"\\]|\\.)*"/g;

/** The findings of a sweep share dossiers. */
const indexes = new WeakMap<Dossier, RecordIndex>();

/** `scene` is the dossier's, where that has been worked out already. */
export function indexOf(dossier: Dossier, scene?: Scene): RecordIndex {
  const index = indexes.get(dossier) ?? new RecordIndex(dossier, scene ?? sceneOf(dossier));
  indexes.set(dossier, index);
  return index;
}

function streamOf({ source, boot, writer }: LogRecord): string {
  return `${source} ${boot} ${writer}`;
}

/** A dossier's records and the facts that come from them, each to be found from the other. */
export class RecordIndex {
  readonly scene: Scene;
  readonly all: readonly LogRecord[];
  private readonly byKey: Map<string, LogRecord>;
  private readonly facts: Map<string, { fact: Fact }[]>;

  /** Each writer's records in one source and boot, in written order. */
  private readonly streams = once(() =>
    groupBy(
      this.all.toSorted((a, b) => a.order - b.order),
      streamOf,
    ),
  );

  readonly understood = once(() => this.recordsOf(this.scene.facts));

  constructor(dossier: Dossier, scene: Scene) {
    this.scene = scene;
    this.all = dossier.records;
    this.byKey = new Map(dossier.records.map((record) => [recordKey(record), record]));
    this.facts = groupBy(
      this.scene.facts.flatMap((fact) => fact.records.map((record) => ({ fact, record }))),
      ({ record }) => recordKey(record),
    );
  }

  /** What the writer of a record wrote up to a place in its log, newest first. */
  *writtenUpTo(record: LogRecord, last: number): Generator<LogRecord> {
    const stream = this.streams().get(streamOf(record)) ?? [];
    let [low, high] = [0, stream.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((stream[middle] as LogRecord).order <= last) low = middle + 1;
      else high = middle;
    }
    while (low > 0) yield stream[--low] as LogRecord;
  }

  factsFrom(key: string): Fact[] {
    return (this.facts.get(key) ?? []).map(({ fact }) => fact);
  }

  /** The records as they were read, except that a wrapped line is whole: half of one cannot be masked. */
  recordsOf(facts: readonly Fact[]): LogRecord[] {
    const used = new Map(
      facts.flatMap(({ records }) => records.map((record) => [recordKey(record), record])),
    );
    return distinct(
      [...used].map(([key, record]) => {
        const read = this.byKey.get(key);
        return read?.text === record.text ? read : record;
      }),
    );
  }

  /** Someone else's record without their command line and output; undefined if it holds little else. */
  withoutCommand(record: LogRecord): LogRecord | undefined {
    if (COMMAND_RECORD.test(record.text)) return undefined;
    const isOutput = this.factsFrom(recordKey(record)).every(
      (fact) =>
        fact.kind === 'seen' && record.writerPid !== undefined && fact.subject.pid === record.writerPid,
    );
    const fields = Object.entries(record.fields ?? {}).filter(([name]) => !name.endsWith('_CMDLINE'));
    return {
      ...record,
      text: isOutput ? '' : record.text.replace(COMMAND_MEMBER, '"$1":""'),
      fields: record.fields && Object.fromEntries(fields),
    };
  }
}
