/** The sorts of act that a source's silence can rule out. */
export type Channel = 'kernel' | 'daemons' | 'signals';

/** What a source is. Rules ask for these traits, and never for a source by its name. */
export interface Source {
  noun: string;
  /**
   * `proven`: a record's writer is vouched for, within what its `authorUid` and `forgeable` say.
   * `pasted`: the user handed it over, so it is taken at its word, in any order and from any writer.
   * `context`: a job printed it, so it is shown and never weighed.
   */
  trust: 'proven' | 'pasted' | 'context';
  /** What it would have recorded, so that its silence counts wherever it covers the moment. */
  witnesses?: readonly Channel[];
  /** Why it never covers a moment. */
  neverCovers?: string;
  /** It is read only for the times that the journal cannot vouch for. */
  standsIn?: true;
  /** Ordinary users lose nothing by being denied it, or an administrator could not help them. */
  optional?: true;
  /** Its files run on from one boot into the next, with no mark where the last writes were lost. */
  crossesBoots?: true;
  /** It watches from inside the kernel: in order, and only signals that found their target alive. */
  traces?: true;
  /** It says which program wrote each line, and vouches for that program's pid, user and cgroup. */
  vouchesForWriters?: true;
  /** Its author started the process, and records its end too. */
  followsJobs?: true;
  /** It notes an end as the process goes, after any core dump. */
  seesExits?: true;
  /** It names a process after its last thread. */
  namesThreads?: true;
  /** It writes an event as several records, which other sources may repeat. */
  ownsAuditEvents?: true;
  /** It may hold the records of other hosts, as a log server's files or a shared home do. */
  holdsOtherHosts?: true;
  /** A server that runs in the foreground writes the same lines to the journal. */
  repeatsJournal?: true;
  /** The watch that says when it was being written. */
  switchedBy?: 'audit-writer' | 'accounting';
  /** Each record is a whole report, which a host made from all of its own evidence. */
  concludes?: true;
  /** It only adds to the story of a death, so it is not among the sources that were searched. */
  isAside?: true;
  /** Who saw a signal that it records, as the subject of a sentence. */
  observer?: string;
}

export const EXCERPT = 'an excerpt cannot show that nothing else happened';

/** In the order in which a witness is looked for, after those that trace. */
const TABLE = {
  journal: { noun: 'journal', trust: 'proven', witnesses: ['kernel', 'daemons'], vouchesForWriters: true },
  audit: {
    noun: 'audit log',
    trust: 'proven',
    witnesses: ['signals'],
    crossesBoots: true,
    namesThreads: true,
    ownsAuditEvents: true,
    switchedBy: 'audit-writer',
  },
  pacct: {
    noun: 'accounting file',
    trust: 'proven',
    crossesBoots: true,
    namesThreads: true,
    seesExits: true,
    switchedBy: 'accounting',
  },
  syslog: {
    noun: 'syslog file',
    trust: 'proven',
    standsIn: true,
    holdsOtherHosts: true,
    neverCovers: "syslog's files cannot show that nothing was dropped",
  },
  dmesg: {
    noun: 'kernel ring buffer',
    trust: 'proven',
    witnesses: ['kernel'],
    standsIn: true,
    optional: true,
  },
  ledger: {
    noun: 'ledger',
    trust: 'proven',
    followsJobs: true,
    holdsOtherHosts: true,
    optional: true,
    observer: 'its launcher',
  },
  recorder: {
    noun: 'flight recording',
    trust: 'proven',
    witnesses: ['kernel', 'signals'],
    traces: true,
    seesExits: true,
    observer: 'the recorder',
  },
  containers: {
    noun: "state of Docker's containers",
    trust: 'proven',
    optional: true,
    neverCovers: "Docker keeps only each container's last end, until the container is removed",
  },
  'server-log': {
    noun: "server's own log",
    repeatsJournal: true,
    trust: 'proven',
    optional: true,
    neverCovers: "a server's own log cannot show that nothing else happened",
  },
  slurm: {
    noun: "job's record in Slurm",
    trust: 'proven',
    optional: true,
    neverCovers: 'Slurm keeps only the state in which a job ended',
  },
  'crash-dump': {
    noun: 'crash dump',
    trust: 'proven',
    optional: true,
    neverCovers: "a crash dump holds only the kernel's last lines",
  },
  pods: {
    noun: "kubelet's pod folder",
    trust: 'proven',
    optional: true,
    neverCovers: "a pod's files are removed with the pod",
  },
  cluster: {
    noun: 'cluster',
    trust: 'proven',
    optional: true,
    holdsOtherHosts: true,
    neverCovers: "a cluster keeps only each container's last end, and its events for about an hour",
  },
  verdict: {
    noun: "host's own verdict",
    trust: 'proven',
    concludes: true,
    neverCovers: 'a verdict speaks only of its own death',
  },
  samples: {
    noun: 'samples of memory',
    trust: 'proven',
    isAside: true,
    optional: true,
    holdsOtherHosts: true,
  },
  sysstat: { noun: "sysstat's history", trust: 'proven', isAside: true, optional: true },
  'container-log': { noun: "container's output", trust: 'proven', isAside: true, optional: true },
  log: { noun: 'excerpt', trust: 'pasted', holdsOtherHosts: true, neverCovers: EXCERPT },
  'job-log': { noun: "job's log", trust: 'context', neverCovers: EXCERPT },
} as const satisfies Record<string, Source>;

export type SourceName = keyof typeof TABLE;
export const SOURCE_NAMES = Object.keys(TABLE) as [SourceName, ...SourceName[]];

type FromSource = { source: SourceName } | { records: [{ source: SourceName }, ...unknown[]] };

/** The source of a record, a coverage or a fact. */
export function sourceOf(item: FromSource): Source {
  return TABLE[('records' in item ? item.records[0] : item).source];
}

export function isPasted(item: FromSource): boolean {
  return sourceOf(item).trust === 'pasted';
}

/** Whether running again as an administrator would read more. */
export function needsAdministrator(coverage: { source: SourceName; state: string }): boolean {
  return coverage.state === 'denied' && !sourceOf(coverage).optional;
}

export function seesManagers({ witnesses }: Source): boolean {
  return witnesses?.includes('daemons') === true;
}

export function isTracer({ traces }: Source): boolean {
  return traces === true;
}
