import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { Coverage } from '../../model/coverage.ts';
import type { HostInfo } from '../../model/dossier.ts';
import { ALL_TIME } from '../../model/time.ts';
import { currentBootId, listPids, readProcFile } from '../../platform/proc.ts';
import { openRoot } from '../../platform/root.ts';
import type { Root } from '../../platform/root.ts';
import { openRootOrArchive } from '../sources/archive/open.ts';
import { auditStore } from '../sources/audit/store.ts';
import { crashDumpStores } from '../sources/crash-dumps.ts';
import { containerLogStores } from '../sources/container-log.ts';
import { dmesgStore } from '../sources/dmesg.ts';
import { whereUncovered } from '../sources/fallback.ts';
import { Trouble } from '../sources/files/trouble.ts';
import { unpackResponses } from '../sources/fleet/responses.ts';
import { hostInfoUnder, liveHostInfo } from '../sources/host-info.ts';
import { addFile, findJournals } from '../sources/journal/files.ts';
import type { JournalSet } from '../sources/journal/files.ts';
import { storedLevel } from '../sources/journal/levels.ts';
import { JournalReader } from '../sources/journal/reader.ts';
import { journalStore, namespaceStore } from '../sources/journal/store.ts';
import { podStores } from '../sources/kubernetes/node.ts';
import { splitOffObjects } from '../sources/kubernetes/pasted.ts';
import { ledgersUnder, liveLedgers } from '../sources/ledger/files.ts';
import type { LedgerFile } from '../sources/ledger/files.ts';
import { ledgerStore } from '../sources/ledger/store.ts';
import { samplesStores } from '../sources/memory/samples.ts';
import { sysstatStores } from '../sources/memory/sysstat.ts';
import { accountingFilesStore, pacctStore } from '../sources/pacct/store.ts';
import { recorderStore } from '../sources/recorder/store.ts';
import { dockerStores } from '../sources/servers/docker.ts';
import { serverLogStores } from '../sources/servers/logs.ts';
import { slurmStores } from '../sources/servers/slurm.ts';
import { sosLogs } from '../sources/sos.ts';
import type { Store } from '../sources/store.ts';
import { syslogStore } from '../sources/syslog.ts';
import { inputFile } from '../sources/text/input.ts';
import { sniff } from '../sources/text/sniff.ts';
import { textStores } from '../sources/text/store.ts';
import type { TextInput } from '../sources/text/store.ts';

export interface HostStores {
  info: HostInfo;
  stores: Store[];
  /** Its journal's files, whose headers tell a sweep what is new. */
  journal?: JournalSet;
}

export async function liveHosts(zone: string | undefined): Promise<HostStores[]> {
  const root = openRoot('/');
  const now = Date.now();
  const info = { ...liveHostInfo(root), live: { now, boot: currentBootId() } };
  const writing = {
    journal: existsSync('/run/systemd/journal/socket') ? now : undefined,
    audit: isAuditdRunning(root) ? now : undefined,
  };
  return hostsUnder(root, info, { zone, writing, ledgers: liveLedgers(), fallbacks: [dmesgStore()] });
}

export async function savedHosts(
  path: string,
  zone: string | undefined,
): Promise<{ hosts: HostStores[]; close: () => void }> {
  const { root, damage, close } = await openRootOrArchive(path);
  const info = hostInfoUnder(root);
  const hosts = await hostsUnder(root, info, {
    zone,
    writing: {},
    ledgers: ledgersUnder(root),
    fallbacks: [],
  });
  const stores = hosts[0]?.stores ?? [];
  stores.push(...textStores(sosLogs(root), { zone: zone ?? info.zone }));
  if (damage && stores[0]) stores[0] = assuming(stores[0], [damage]);
  return { hosts, close };
}

/** Stores for the files given with --log, each by the format that it turns out to be in. */
export async function handedOver(files: readonly string[], zone: string | undefined): Promise<Store[]> {
  const journals: JournalSet = { files: [], trouble: new Trouble() };
  const accounting: { path: string; name: string }[] = [];
  const texts: (TextInput & { name: string })[] = [];
  const answers: (TextInput & { lacks: string[] })[] = [];
  const distinctFiles = [...new Set(files)];
  for (const file of distinctFiles) {
    const isAmbiguous = distinctFiles.some((other) => other !== file && basename(other) === basename(file));
    const name = file === '-' ? 'standard input' : isAmbiguous ? file : basename(file);
    const format = await sniff(file);
    const unpacked = format === 'text' ? await unpackResponses(await inputFile(file), name) : undefined;
    if (unpacked) answers.push({ ...unpacked, name: `${name} as a line for each entry` });
    else if (format === 'text') texts.push({ file, name });
    else if (format === 'pacct') accounting.push({ path: await inputFile(file), name });
    else addFile(journals, await inputFile(file), basename(file));
  }
  const split = await Promise.all(texts.map(splitOffObjects));
  const hasJournals = distinctFiles.length > texts.length + answers.length + accounting.length;
  return [
    ...(hasJournals ? [journalStore(journals)] : []),
    ...(accounting.length > 0 ? [accountingFilesStore(accounting)] : []),
    ...split.flatMap(({ stores }) => stores),
    ...textStores([...answers, ...split.flatMap(({ rest }) => rest)], { zone }).map((store, index) =>
      assuming(store, answers[index]?.lacks ?? []),
    ),
  ];
}

interface Surroundings {
  /** Overrides the host's own. */
  zone?: string;
  /** The present, for each log that is still being written. */
  writing: { journal?: number; audit?: number };
  ledgers: LedgerFile[];
  fallbacks: Store[];
}

async function hostsUnder(
  root: Root,
  own: HostInfo,
  { zone, writing, ledgers, fallbacks }: Surroundings,
): Promise<HostStores[]> {
  const [journal = { files: [], trouble: new Trouble() }, ...others] = findJournals(root);
  const foreign = others.filter((set) => set.foreign !== undefined);
  const audit = auditStore(root, writing.audit);
  const journalOfHost = journalStore(journal, {
    now: writing.journal,
    storedLevel: storedLevel(root),
    isAuditEventKnown: audit.hasGiven,
  });
  const syslog = syslogStore(root, { zone: own.live ? own.zone : (zone ?? own.zone) });
  const stores = [
    journalOfHost,
    ...others.filter((set) => set.foreign === undefined).map(namespaceStore),
    audit,
    pacctStore(root),
    ...[syslog, ...fallbacks].map((store) => whereUncovered(store, journalOfHost)),
    ledgerStore(ledgers),
    recorderStore(root),
    ...samplesStores(root, ledgers),
    ...sysstatStores(root),
    ...containerLogStores(root),
    ...podStores(root),
    ...dockerStores(root),
    ...serverLogStores(root, { zone: own.live ? own.zone : (zone ?? own.zone), name: own.name }),
    ...(own.live ? slurmStores(root) : []),
    ...crashDumpStores(root, journalOfHost),
  ];
  const info = { ...own, zone: zone ?? own.zone };
  return [
    { info, stores, journal },
    ...(await Promise.all(foreign.map((set) => foreignHost(set, info.zone)))),
  ];
}

async function foreignHost(set: JournalSet, zone: string | undefined): Promise<HostStores> {
  const [latest] = await new JournalReader(set).records({ matches: [], range: ALL_TIME, newest: 1 });
  return {
    info: { name: latest?.host ?? set.foreign, zone, users: {}, signalRuleKeys: [] },
    stores: [journalStore(set)],
    journal: set,
  };
}

function isAuditdRunning(root: Root): boolean {
  const named = ['/run/auditd.pid', '/run/audit/auditd.pid']
    .flatMap((file) => root.readText(file)?.trim() ?? [])
    .map(Number);
  const candidates = named.length > 0 || !existsSync('/var/log/audit') ? named : listPids();
  return candidates.some((pid) => readProcFile(`${pid}/comm`) === 'auditd\n');
}

function assuming(store: Store, more: readonly string[]): Store {
  const coverage = async (): Promise<Coverage> => {
    const own = await store.coverage();
    return { ...own, assumptions: [...more, ...(own.assumptions ?? [])] };
  };
  return { ...store, coverage };
}
