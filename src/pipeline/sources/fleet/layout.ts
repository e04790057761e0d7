// Where the shippers put each of the journal's fields.
import { lookUpWord } from '../../../model/collections.ts';
import { UsageError } from '../../../model/errors.ts';
import { ENTRY_FIELDS, PLACE_FIELDS } from '../journal/entry.ts';

/** These keep the journal's own names: Fluent Bit and Vector, then the bodies that OpenTelemetry's exporters write. */
const HOLDERS = ['', 'body.structured.', 'body.', 'Body.'];

/** OpenTelemetry's exporter for OpenSearch writes the whole entry here, as one string of JSON. */
export const JSON_BODY = 'body';

const JOURNAL_FIELDS = [
  ...ENTRY_FIELDS,
  ...PLACE_FIELDS,
  ...['_SYSTEMD_USER_UNIT', '_AUDIT_FIELD_OPID', 'COREDUMP_UNIT', 'PRIORITY', '__SEQNUM', '__SEQNUM_ID'],
];

/**
 * The journal fields that Filebeat and others rename. Filebeat puts the rest under journald.custom without
 * their underscores, where any user can set them, so those that prove who wrote a line must be listed here.
 */
const RENAMED: Record<string, string[]> = {
  MESSAGE: ['message', 'log', 'body.text', 'body', 'Body', 'line'],
  MESSAGE_ID: ['message_id', 'journald.custom.message_id'],
  COREDUMP_UNIT: ['journald.coredump.unit'],
  CONTAINER_ID_FULL: ['container.id'],
  CONTAINER_NAME: ['container.name'],
  PRIORITY: ['log.syslog.priority', 'syslog.priority'],
  SYSLOG_FACILITY: ['log.syslog.facility.code', 'syslog.facility'],
  SYSLOG_IDENTIFIER: ['syslog.identifier', 'log.syslog.appname', 'syslog_identifier'],
  SYSLOG_PID: ['syslog.pid', 'log.syslog.procid'],
  _AUDIT_LOGINUID: ['journald.audit.login_uid'],
  _AUDIT_SESSION: ['journald.audit.session'],
  _BOOT_ID: ['journald.host.boot_id', 'boot_id'],
  _CMDLINE: ['journald.process.command_line'],
  _COMM: ['journald.process.name'],
  _EXE: ['journald.process.executable'],
  _HOSTNAME: [
    ...['host.hostname', 'host.name', 'host', 'hostname', 'host_name', 'nodename', 'HOSTNAME'],
    ...['resource.host.name', 'resource.attributes.host.name', 'Attributes.host.name'],
  ],
  _PID: ['journald.pid'],
  _SOURCE_MONOTONIC_TIMESTAMP: [],
  _SOURCE_REALTIME_TIMESTAMP: [],
  _SYSTEMD_CGROUP: ['systemd.cgroup'],
  _SYSTEMD_UNIT: ['systemd.unit'],
  _SYSTEMD_USER_UNIT: ['systemd.user_unit'],
  _TRANSPORT: ['systemd.transport'],
  _UID: ['journald.uid'],
  __CURSOR: [],
  __MONOTONIC_TIMESTAMP: [],
};

/** What is no field of the journal. */
const OTHERS: Record<string, string[]> = {
  time: ['@timestamp', 'timestamp', 'time', 'end.time'],
  /** Of a line from syslog or a file. */
  program: ['process.name', 'appname', 'ident', 'program', 'attributes.appname'],
  pid: ['process.pid', 'procid', 'pid', 'PID', 'attributes.proc_id'],
  file: ['log.file.path', 'file', 'filename', 'attributes.log.file.path', 'attributes.log.file.name'],
  /** A container's output, in which its own JSON can pose as any other field. */
  container: [
    ...['kubernetes.pod_name', 'kubernetes.pod.name', 'container_id'],
    ...['resource.k8s.pod.name', 'resource.attributes.k8s.pod.name'],
  ],
  /** Filebeat's auditd module keeps the line where no search reaches it, and indexes its parts. */
  auditLine: ['event.original'],
  auditType: ['event.action'],
  auditSerial: ['auditd.log.sequence'],
  auditCall: ['auditd.log.syscall'],
  auditSignal: ['auditd.log.a1'],
  auditSession: ['auditd.log.ses'],
  auditPid: ['auditd.log.opid', 'process.pid'],
  auditComm: ['auditd.log.ocomm', 'process.name'],
  /** A line of `sweep --format jsonl` that was shipped as fields. */
  verdict: ['verdicts.cause'],
  verdictHost: ['process.host'],
  verdictEnd: ['end.time'],
  verdictNames: ['pid', 'comm', 'tag', 'unit', 'container', 'pod', 'job'].map((name) => `process.${name}`),
};

const FIELDS_BY_WORD: Record<string, string> = { message: 'MESSAGE', host: '_HOSTNAME' };
const WORDS = [...Object.keys(FIELDS_BY_WORD), 'time', 'program', 'pid'];

/** By field, the paths in a document at which it may stand. The first that has a value counts. */
export type Layout = ReadonlyMap<string, readonly string[]>;

/** The layout of all known shippers at once. A path that the user names takes the place of theirs. */
export function layoutWith(named: Record<string, string> = {}): Layout {
  const layout = new Map(Object.entries(OTHERS));
  for (const name of JOURNAL_FIELDS) {
    const renamed = RENAMED[name] ?? [`journald.custom.${name.replace(/^_+/, '').toLowerCase()}`];
    layout.set(name, [...HOLDERS.map((holder) => holder + name), ...renamed]);
  }
  for (const [word, path] of Object.entries(named)) {
    if (!WORDS.includes(word) && !JOURNAL_FIELDS.includes(word))
      throw new UsageError(
        `--store-field ${word} is none of ${WORDS.join(', ')}, nor a field of the journal`,
      );
    layout.set(lookUpWord(FIELDS_BY_WORD, word) ?? word, [path]);
  }
  return layout;
}

export function isJournalField(name: string): boolean {
  return !Object.hasOwn(OTHERS, name);
}

/** A document's values by their dotted paths, whether it nests them or not. */
export function flattened(
  document: object,
  prefix: string = '',
  values = new Map<string, unknown>(),
): Map<string, unknown> {
  for (const [key, value] of Object.entries(document) as [string, unknown][]) {
    if (typeof value !== 'object' || Array.isArray(value)) values.set(prefix + key, value);
    else if (value && prefix.length < 200) flattened(value, `${prefix}${key}.`, values);
  }
  return values;
}
