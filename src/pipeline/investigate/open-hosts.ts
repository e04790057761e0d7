import type { HostInfo } from '../../model/dossier.ts';
import { UsageError } from '../../model/errors.ts';
import type { LogRecord } from '../../model/record.ts';
import { sourceOf } from '../../model/sources.ts';
import type { StoreOptions } from '../sources/fleet/options.ts';
import { isTimeZone } from '../sources/host-info.ts';
import { interleave } from '../sources/interleave.ts';
import { jobLogStore } from '../sources/job-log.ts';
import { givenLedgers } from '../sources/ledger/files.ts';
import { ledgerStore } from '../sources/ledger/store.ts';
import type { Query, Store } from '../sources/store.ts';
import { isSameHost } from '../sources/text/records.ts';
import { handedOver, liveHosts, savedHosts } from './host-stores.ts';
import type { HostStores } from './host-stores.ts';

/** Where the evidence is. Without `root`, `logs` or `store`, it is this machine's own. */
export interface EvidenceOptions {
  /** The OpenSearch or Elasticsearch that a fleet ships its logs to. */
  store?: StoreOptions;
  /** A copy of a host's "/", or an archive of one, such as an sos report. */
  root?: string;
  /** Log files in any known format; "-" is standard input. */
  logs?: string[];
  /** Ledger files or folders, beside those that are found. */
  ledgers?: string[];
  /** The dead job's own output, for context. */
  jobLog?: string;
  /** One host, where the evidence is of several. */
  host?: string;
  /** The zone of times that name none, typed or logged. */
  timeZone?: string;
}

/** All the stores of one host. */
export interface OpenHost extends HostStores {
  /** Reads them side by side. */
  read(query: Query): AsyncIterable<LogRecord[]>;
}

export interface OpenHosts {
  /** At least one. The root's own host comes first. */
  hosts: OpenHost[];
  close(): void;
}

export async function openHosts(options: EvidenceOptions): Promise<OpenHosts> {
  const { root, logs = [], ledgers = [], jobLog, host, timeZone } = options;
  checkZone(timeZone);
  const extras: Store[] = [
    ...(ledgers.length > 0 ? [ledgerStore(givenLedgers(ledgers))] : []),
    ...(jobLog === undefined ? [] : [jobLogStore(jobLog)]),
  ];
  const bare: HostStores = { info: { zone: timeZone, users: {}, signalRuleKeys: [] }, stores: [] };
  const opened =
    root !== undefined
      ? await savedHosts(root, timeZone)
      : { hosts: logs.length > 0 ? [bare] : await liveHosts(timeZone), close: () => undefined };
  try {
    const [own = bare, ...others] = opened.hosts;
    own.stores.push(...(await handedOver(logs, own.info.zone)), ...extras);
    const all = [own, ...others];
    const chosen = all.filter(
      ({ info }) => host === undefined || info.name === undefined || isSameHost(info.name, host),
    );
    if (chosen.length === 0)
      throw new UsageError(
        `--host ${host} is not in this evidence, which has: ${all.map(({ info }) => info.name).join(', ')}`,
      );
    const named = chosen.filter(({ info }) => host === undefined || info.name !== undefined);
    return {
      hosts: (named.length > 0 ? named : chosen).map((each) => openHost(each, host)),
      close: opened.close,
    };
  } catch (error) {
    opened.close();
    throw error;
  }
}

export function checkZone(timeZone: string | undefined): void {
  if (timeZone !== undefined && !isTimeZone(timeZone))
    throw new UsageError(`--tz ${String(timeZone)} is no time zone; give a name such as Europe/Berlin`);
}

/** With `wanted`, the lines of other hosts are left out. */
export function openHost(stores: HostStores, wanted?: string): OpenHost {
  return { ...stores, read: (query) => readAll(stores, query, wanted) };
}

async function* readAll(
  { info, stores }: HostStores,
  query: Query,
  wanted: string | undefined,
): AsyncGenerator<LogRecord[]> {
  for await (const batch of interleave(stores.map((store) => store.read(query)))) {
    yield batch.flatMap((record) => onHost(record, info, wanted) ?? []);
  }
}

/** A host's own stores spell its name in several ways. Text may hold the lines of other hosts too. */
function onHost(record: LogRecord, info: HostInfo, wanted: string | undefined): LogRecord | undefined {
  const name = info.name ?? wanted;
  if (name === undefined || name === record.host) return record;
  const mayBeForeign = info.name === undefined || sourceOf(record).holdsOtherHosts;
  const isForeign =
    mayBeForeign &&
    record.host !== undefined &&
    !isSameHost(record.host, name) &&
    !isSameHost(record.host, 'localhost');
  if (!isForeign) return { ...record, host: name };
  return wanted === undefined && !sourceOf(record).standsIn ? record : undefined;
}
