import { factOf } from '../../../model/fact.ts';
import type { Fact, HostEvent } from '../../../model/fact.ts';
import { within } from '../../../model/nearness.ts';
import { DELAYS } from '../../../model/windows.ts';
import { multiLineRecognizer } from '../recognizer.ts';
import type { Read } from '../recognizer.ts';
import { wording } from '../wording.ts';
import { DRIVER } from './driver.ts';
import { TASK_HEADER } from './task-header.ts';
import type { TaskHeader } from './task-header.ts';

type Line =
  TaskHeader | { type: 'panic' | 'bug' | 'place'; text: string } | { type: 'event'; event: HostEvent };

/** A panic's own lines are among this many that are understood. */
const LINES_COMPARED = 6;
/** The resets that say why the boot before broke off. The others follow every reboot. */
const FORCED_RESET = /watchdog|thermal|power button was pressed|sync flood|parity/;

const host = (event: HostEvent['event'], reason: string): Line => ({
  type: 'event',
  event: { kind: 'host', event, reason },
});

/** How a host stops without a shutdown. */
export const kernelPanic = multiLineRecognizer<Line>({
  name: 'kernel panic',
  writers: /^(?:kernel|watchdog-mux)$/,
  assemble: (reads) => reads.flatMap((read, index) => factsOf(read, index, reads)),
  patterns: [
    {
      sample: 'Kernel panic - not syncing: Fatal exception in interrupt',
      regex: wording(/(?:---\[ end )?Kernel panic - not syncing: ?(?<why>.{0,200})/),
      read: ({ why = '' }) => ({ type: 'panic', text: why.replace(/\]---\s*$/, '').trim() }),
    },
    {
      sample: 'BUG: kernel NULL pointer dereference, address: 0000000000000028',
      role: 'context',
      regex: wording(
        /(?:watchdog: )?(?:BUG: |Unable to handle )/,
        /(?:unable to handle )?(?:kernel )?(?<what>NULL pointer dereference|page fault|paging request|soft lockup)/,
      ),
      read: ({ what = '' }) => ({ type: 'bug', text: what }),
    },
    {
      sample: 'RIP: 0010:napi_gro_receive+0x4b/0x1f0 [ixgbe]',
      role: 'context',
      regex: wording(/RIP: 0010:(?<name>[\w.]{1,80})\+\S{1,40}(?: \[(?<module>\w{1,60})\])?/),
      read: ({ name = '', module }) => ({
        type: 'place',
        text: module ? `${name} of the module ${module}` : name,
      }),
    },
    TASK_HEADER,
    {
      sample: 'softdog: Initiating system reboot',
      regex: wording(
        /softdog: Initiating system reboot|[Cc]lient (?:\(PID \d{1,10}\) )?watchdog expired - disable watchdog updates/,
      ),
      read: () => host('panic', 'its watchdog timer ran out and reset the host'),
    },
    {
      sample: 'x86/amd: Previous system reset reason [0x02000800]: hardware watchdog timer expired',
      role: 'landmark',
      regex: wording(/x86\/amd: Previous system reset reason \[\w{1,12}\]: (?<why>\S.{0,100})/),
      read: ({ why = '' }) =>
        FORCED_RESET.test(why) ? host('reset', `the hardware reset the host (${why.trim()})`) : undefined,
    },
    {
      sample: 'sp5100_tco: Last reboot was triggered by watchdog.',
      role: 'landmark',
      regex: wording(
        DRIVER,
        /Last reboot was triggered by watchdog|Previous reset was caused by the Watchdog/,
      ),
      read: () => host('reset', 'the hardware watchdog reset the host'),
    },
  ],
});

function factsOf({ line, record }: Read<Line>, index: number, reads: readonly Read<Line>[]): Fact[] {
  if (line.type === 'event') return [factOf(line.event, record)];
  if (line.type !== 'panic') return [];
  const isNear = (other: Read<Line>): boolean => within(record, other.record, DELAYS.notice, DELAYS.notice);
  const before = reads.slice(Math.max(0, index - LINES_COMPARED), index).filter(isNear);
  // The kernel repeats the line at the end of its report.
  if (before.some((other) => other.line.type === 'panic')) return [];

  // After an oops the stack comes first. Otherwise panic() prints it, and what came before is another matter.
  const followsOops = /^(?:Fatal exception|Oops|softlockup)/.test(line.text);
  const own = followsOops
    ? before.slice(
        Math.max(
          0,
          before.findLastIndex((other) => other.line.type === 'bug'),
        ),
      )
    : [];
  const [bug, place] = ['bug', 'place'].map((type) => own.find((other) => other.line.type === type));
  const textOf = (read: Read<Line> | undefined): string =>
    read && 'text' in read.line ? read.line.text : '';
  const where = [bug && `a ${textOf(bug)}`, place && `in ${textOf(place)}`].filter(Boolean).join(' ');
  const why = [line.text, where].filter(Boolean).join(': ');
  const panic: HostEvent = {
    kind: 'host',
    event: 'panic',
    reason: `the kernel panicked${why && ` (${why})`}`,
  };
  const facts: Fact[] = [factOf(panic, record, ...[bug, place].flatMap((read) => read?.record ?? []))];

  const task = [...own, ...reads.slice(index + 1, index + 2).filter(isNear)].find(
    (other) => other.line.type === 'task',
  );
  // Pid 0 is the idle task, and the end of pid 1 is itself a reason to panic.
  if (task?.line.type !== 'task' || task.line.tid <= 1) return facts;
  const subject = { pid: task.line.tid, comm: task.line.comm, maybeThread: true };
  const seen = factOf(
    { kind: 'seen', subject, remark: 'it was on the CPU when the kernel panicked' },
    task.record,
  );
  return [{ ...seen, at: record }, ...facts];
}
