import { lookUpWord } from '../../../model/collections.ts';
import type { LogRecord } from '../../../model/record.ts';
import { parseSignal } from '../../../model/signals.ts';
import { isPasted } from '../../../model/sources.ts';
import { instant } from '../../../model/time.ts';

const TYPE_NAMES: Record<string, string> = {
  1006: 'LOGIN',
  1105: 'USER_START',
  1123: 'USER_CMD',
  1128: 'SYSTEM_SHUTDOWN',
  1200: 'DAEMON_START',
  1201: 'DAEMON_END',
  1202: 'DAEMON_ABORT',
  1206: 'DAEMON_RESUME',
  1300: 'SYSCALL',
  1305: 'CONFIG_CHANGE',
  1318: 'OBJ_PID',
  1326: 'SECCOMP',
  1327: 'PROCTITLE',
  1701: 'ANOM_ABEND',
};
const UNSET = ['4294967295', '-1', 'unset'];
const DESCRIBED_SIGNALS: Record<string, string> = {
  segmentation: 'SIGSEGV',
  aborted: 'SIGABRT',
  bus: 'SIGBUS',
  illegal: 'SIGILL',
  floating: 'SIGFPE',
  trace: 'SIGTRAP',
  bad: 'SIGSYS',
};
const FIELD = /(?:^|[\s'])([a-z][\w-]{0,20})=("[^"]*"|[^\s']*)/g;
/** Where auditd's translations begin. Saving the line as text often loses the separator before them. */
const GLUED_TRANSLATIONS = /(?:ARCH=[a-z]|O?AUID="|OLD-AUID=")/;

/** One audit record, in whichever of its spellings. */
export class AuditLine {
  readonly type: string;
  /** The same for all records of one event. Absent in journalctl's text output. */
  readonly event?: string;
  readonly record: LogRecord;
  private readonly body: string;
  /** From `ausearch -i`, which writes names for numbers and decodes strings. */
  private readonly interpreted: boolean;
  private readonly parsed = new Map<string, string>();
  private parsedTo = 0;

  constructor(type: string, stamp: string | undefined, body: string, record: LogRecord) {
    const epoch = /^(\d{9,11}\.\d+):\d+$/.exec(stamp ?? '')?.[1];
    // A program that relays a record inside a string escapes its quotes.
    const raw = (body.includes('comm=\\"') ? body.replaceAll('\\"', '"') : body).split('\x1d', 1)[0] ?? '';
    this.type = TYPE_NAMES[type] ?? type;
    this.event = stamp;
    this.record = epoch && !record.time ? { ...record, time: instant(Number(epoch) * 1000) } : record;
    this.body = isPasted(record) && raw === body ? (raw.split(GLUED_TRANSLATIONS, 1)[0] ?? '') : raw;
    this.interpreted = stamp !== undefined && epoch === undefined;
  }

  /** A field as written. The first of a name counts, since user text can follow. */
  word(name: string): string | undefined {
    const { parsed, body } = this;
    // Most lines are asked only for their first fields.
    while (!parsed.has(name) && this.parsedTo < body.length) {
      FIELD.lastIndex = this.parsedTo;
      const match = FIELD.exec(body);
      this.parsedTo = match ? FIELD.lastIndex : body.length;
      if (match?.[1] && !parsed.has(match[1])) parsed.set(match[1], match[2] ?? '');
    }
    return parsed.get(name);
  }

  /** A field that is quoted, or in hex when it holds awkward bytes. */
  text(name: string): string | undefined {
    const value = this.word(name);
    if (value === undefined || ['(null)', '"(null)"', '?', ''].includes(value)) return undefined;
    if (value.startsWith('"')) return value.replace(/^"|"$/g, '');
    if (this.interpreted) return this.unquoted(name);
    return /^(?:[0-9A-F]{2})+$/.test(value) ? decodeHex(value) : value;
  }

  /** `ausearch -i` drops the quotes, so a text with spaces runs up to the field that follows it. */
  private unquoted(name: string): string {
    const rest = this.body.slice(this.body.search(new RegExp(`(?<![\\w-])${name}=`)) + name.length + 1);
    const next = name === 'cmd' ? /\s(?:exe|terminal)=/ : /\s[a-z][\w-]{0,20}=|'$/;
    const end = name === 'proctitle' ? -1 : rest.search(next);
    return (end < 0 ? rest : rest.slice(0, end)).trim();
  }

  /** A pid, uid or session, unless it is unset. */
  id(name: string): number | undefined {
    const value = this.word(name) ?? '';
    if (value === 'root') return 0;
    return /^\d{1,10}$/.test(value) && !UNSET.includes(value) ? Number(value) : undefined;
  }

  /** A system call's argument, as a signed 32-bit number. */
  argument(name: string): number | undefined {
    const digits = /^(?:0x)?([0-9a-f]{1,16})$/.exec(this.word(name) ?? '')?.[1];
    return digits === undefined ? undefined : parseInt(digits.slice(-8), 16) | 0;
  }

  /** The sig= field, which `ausearch -i` has written as a name and as a description. */
  signal(): string | undefined {
    const value = this.word('sig') ?? '';
    return parseSignal(value) ?? lookUpWord(DESCRIBED_SIGNALS, value.toLowerCase().replace(/^"|\/.*/g, ''));
  }
}

function decodeHex(hex: string): string {
  return Buffer.from(hex, 'hex').toString();
}
