import { FIRST_USER_UID } from '../../../model/linux.ts';
import type { LogRecord } from '../../../model/record.ts';
import { SOURCE_NAMES } from '../../../model/sources.ts';
import { HOUR, instant } from '../../../model/time.ts';
import type { Span } from '../../../model/time.ts';
import { DAEMONS } from '../../writers/vocabulary.ts';

/** The fields that recognizers read, beside MESSAGE. COREDUMP_ENVIRON holds secrets and is never taken. */
const KEPT_FIELDS = [
  ...['MESSAGE_ID', 'UNIT', 'USER_UNIT', 'JOB_RESULT', 'SESSION_ID', 'LEADER', 'USER_ID'],
  ...['_UID', '_COMM', '_EXE', '_CMDLINE', '_SYSTEMD_CGROUP', '_AUDIT_SESSION', '_AUDIT_LOGINUID'],
  ...['PID', 'UID', 'SIGNAL', 'TIMESTAMP', 'COMM', 'EXE', 'CMDLINE', 'CGROUP', 'FILENAME'].map(
    (name) => `COREDUMP_${name}`,
  ),
  ...['PODMAN_EVENT', 'PODMAN_ID', 'PODMAN_NAME', 'PODMAN_EXIT_CODE', 'CONTAINER_ID_FULL', 'CONTAINER_NAME'],
];

/** Where and when an entry stands in its journal. */
export const PLACE_FIELDS = ['_BOOT_ID', '__REALTIME_TIMESTAMP', '__MONOTONIC_TIMESTAMP', '__CURSOR'];

/** All else that `recordFromFields` looks at. */
export const ENTRY_FIELDS = [
  ...KEPT_FIELDS,
  ...['MESSAGE', 'SYSLOG_IDENTIFIER', 'SYSLOG_FACILITY', 'SYSLOG_PID', '_TRANSPORT', '_PID', '_HOSTNAME'],
  ...['_SYSTEMD_UNIT', '_AUDIT_ID', '_SOURCE_REALTIME_TIMESTAMP', '_SOURCE_MONOTONIC_TIMESTAMP'],
];

/** Names that count only with the journal's own proof of origin, since any user can log under them. */
const RESERVED_WRITERS = ['kernel', 'systemd', ...DAEMONS, ...SOURCE_NAMES];
/** The name of a service, without its instance or variant. */
const SERVICE = /^([\w-]+?)(?:-desktop|@.*)?\.service$/;

type Field = (name: string) => string | undefined;
type Origin = Pick<LogRecord, 'writer' | 'writerPid' | 'authorUid' | 'posesAs'>;

/** The record for an entry whose values are as JSON gives them. */
export function recordFromEntry(entry: Record<string, unknown>, location: string): LogRecord | undefined {
  return recordFromFields((name) => fieldText(entry[name]), location);
}

/** Turns one journal entry into a record whose writer can be believed. */
export function recordFromFields(field: Field, location: string): LogRecord | undefined {
  const message = field('MESSAGE');
  if (message === undefined) return undefined;

  const fields: Record<string, string> = {};
  const isAudit = field('_TRANSPORT') === 'audit';
  if (!isAudit)
    KEPT_FIELDS.forEach((name) => {
      const value = field(name);
      if (value !== undefined) fields[name] = value;
    });
  return {
    source: 'journal',
    location,
    text: isAudit ? auditLine(message, field) : message,
    ...originOf(field),
    time: timeOf(field),
    order: Number(field('__REALTIME_TIMESTAMP')) || 0,
    host: field('_HOSTNAME'),
    boot: field('_BOOT_ID'),
    fields,
  };
}

function originOf(field: Field): Origin {
  const transport = field('_TRANSPORT');
  const claimed = field('SYSLOG_IDENTIFIER') ?? field('_COMM') ?? 'unknown';
  if (transport === 'audit') return { writer: 'audit' };
  if (transport === 'driver') return { writer: 'systemd-journald' };
  if (transport === 'kernel') {
    if (field('SYSLOG_FACILITY') === '0') return { writer: 'kernel' };
    // Only root can write to /dev/kmsg, but it is still not the kernel.
    return { writer: claimed === 'kernel' ? 'kmsg' : claimed, writerPid: numberOf(field('SYSLOG_PID')) };
  }

  const writerPid = numberOf(field('_PID'));
  const uid = numberOf(field('_UID'));
  const unit = field('_SYSTEMD_UNIT') ?? '';
  const authorUid = uid === 0 ? undefined : uid;
  // A log driver writes a container's output as root, and under whatever name the container was given.
  if (field('CONTAINER_ID_FULL') !== undefined) return { writer: 'container', writerPid, authorUid };
  const service = SERVICE.exec(unit)?.[1] ?? '';
  if (DAEMONS.includes(service)) return { writer: service, writerPid };
  if (writerPid === 1 && transport === 'journal') return { writer: 'systemd', writerPid };
  const ownManager = claimed === 'systemd' && unit === `user@${uid}.service`;
  // The unit is looked up in /proc, so it is missing for a writer that has already exited, as logger(1) has.
  const lateCoredump =
    claimed === 'systemd-coredump' && unit === '' && uid !== undefined && uid < FIRST_USER_UID;
  if (transport === 'journal' && ownManager) return { writer: claimed, writerPid, authorUid };
  if (transport === 'journal' && lateCoredump) return { writer: claimed, writerPid };

  // Root may run a daemon by hand, outside its service.
  const isByRoot = uid === 0 && DAEMONS.includes(claimed) && !claimed.startsWith('systemd');
  return RESERVED_WRITERS.includes(claimed) && !isByRoot
    ? { writer: 'unknown', posesAs: claimed, writerPid, authorUid }
    : { writer: claimed, writerPid, authorUid };
}

function timeOf(field: Field): Span | undefined {
  const received = Number(field('__REALTIME_TIMESTAMP')) / 1000;
  if (!isTime(received)) return undefined;
  const sent = Number(field('_SOURCE_REALTIME_TIMESTAMP')) / 1000;
  if (isTime(sent)) return instant(sent);
  // A kernel line may have waited long for journald, or the printk clock may have drifted.
  const lag = (Number(field('__MONOTONIC_TIMESTAMP')) - Number(field('_SOURCE_MONOTONIC_TIMESTAMP'))) / 1000;
  return { earliest: received - (lag > 0 ? Math.min(lag, HOUR) : 0), latest: received };
}

function isTime(ms: number): boolean {
  return ms > 0 && ms < 8e15;
}

/** Restores the stamp that journald moved into fields, because it is what groups an event's records. */
function auditLine(message: string, field: Field): string {
  const seconds = (Number(field('_SOURCE_REALTIME_TIMESTAMP')) / 1e6).toFixed(3);
  return message.replace(
    /^(\S+) ?/,
    (_, type: string) => `type=${type} msg=audit(${seconds}:${field('_AUDIT_ID') ?? 0}): `,
  );
}

/** JSON gives unprintable data as an array of bytes, and a repeated field as an array of values. */
function fieldText(value: unknown): string | undefined {
  if (typeof value === 'string') return value;
  if (typeof value === 'number') return String(value);
  if (!Array.isArray(value) || value.length === 0) return undefined;
  return typeof value[0] === 'number' ? Buffer.from(value as number[]).toString() : fieldText(value[0]);
}

function numberOf(digits: string | undefined): number | undefined {
  return digits !== undefined && /^\d+$/.test(digits) ? Number(digits) : undefined;
}
