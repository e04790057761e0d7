import type { HostEvent } from '../../../model/fact.ts';
import { DRIVER } from '../kernel/driver.ts';
import type { Pattern } from '../recognizer.ts';
import { wording } from '../wording.ts';

/** Why a host is about to shut down. */
export interface Reason extends Pick<HostEvent, 'isFault' | 'by'> {
  kind: 'reason';
  /** It follows "the host was shut down". */
  clause: string;
  /** The shutdown has begun. A key or a request may still be ignored or refused. */
  isUnderWay?: boolean;
}

const fault = (clause: string): Reason => ({ kind: 'reason', clause, isFault: true, isUnderWay: true });

export const REASON_PATTERNS: readonly Pattern<Reason>[] = [
  {
    sample: 'thermal thermal_zone1: critical temperature reached (103 C), shutting down',
    role: 'landmark',
    regex: wording(DRIVER, /[Cc]ritical temperature reached ?(?:\((?<degrees>\d{1,4}) C\))?, ?shutting down/),
    read: ({ degrees }) =>
      fault(`by the kernel at a critical temperature${degrees ? ` (${degrees} C)` : ''}`),
  },
  {
    sample: 'critical temp reached',
    role: 'landmark',
    regex: wording(/critical temp reached\s*$/),
    read: () => fault('by thermald at a critical temperature'),
  },
  {
    sample: 'reboot: HARDWARE PROTECTION shutdown (Temperature too high)',
    role: 'landmark',
    regex: wording(/(?:reboot: )?HARDWARE PROTECTION \w{1,12} \((?<why>[^)]{1,80})\)/),
    read: ({ why = '' }) => fault(`by the kernel to protect its hardware (${why.toLowerCase()})`),
  },
  {
    sample: "shutting down the system because of error 253 = 'load average too high'",
    role: 'landmark',
    regex: wording(
      /shutting down the system because of (?<error>error -?\d{1,4})(?: = '(?<why>[^']{1,80})')?/,
    ),
    read: ({ error, why }) => fault(`by the watchdog daemon (${why ?? error})`),
  },
  {
    sample: 'Power key pressed short.',
    role: 'landmark',
    regex: wording(/(?<key>Power|Reboot) key pressed(?: short| long)?\./),
    read: ({ key = '' }) => ({
      kind: 'reason',
      clause: `by its ${key.toLowerCase()} key (in a virtual machine, that is the hypervisor)`,
    }),
  },
  {
    sample: 'hv_utils: Shutdown request received - graceful shutdown initiated',
    role: 'landmark',
    regex: wording(/hv_utils: (?:Shutdown|Restart) request received|(?:info: )?guest-shutdown called/),
    read: () => ({ kind: 'reason', clause: 'by its hypervisor' }),
  },
  {
    sample: "reboot requested from client PID 4410 ('reboot') (unit session-5.scope)...",
    role: 'landmark',
    regex: wording(
      /(?:[Rr]eboot|[Pp]oweroff|[Hh]alt|[Kk]exec) requested from client PID (?<pid>\d{1,10})/,
      /(?: \('(?<comm>[^']{1,64})'\))?(?: \(unit (?<unit>[^\s)]{1,256})\))?/,
    ),
    read: ({ pid, comm, unit }) => {
      const session = /^session-(\w+)\.scope$/.exec(unit ?? '')?.[1];
      const place = session ? `login ${session}` : unit;
      return {
        kind: 'reason',
        clause: `on request of ${comm ? `${comm} (pid ${pid})` : `pid ${pid}`}${place ? ` in ${place}` : ''}`,
        by: { pid: Number(pid), comm, unit, session },
      };
    },
  },
];
