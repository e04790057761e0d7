import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { investigate } from '../../../src/index.ts';
import { scratch } from '../../support/cli.ts';
import { accounted, ask, audit, claimOf, output, sent, systemd } from '../../support/story.ts';

describe('a wrapper that exits 134', () => {
  const childOf = (childGone) =>
    ask(400, [
      audit(10, 'ANOM_ABEND', 'auid=1000 uid=1000 ses=1 pid=500 comm="job" exe="/opt/job" sig=6 res=1'),
      accounted(childGone, 500, 'ABRT', { ppid: 400 }),
      accounted(20, 400, 134, { comm: 'sh', lived: 30 }),
    ]).context.find(({ label }) => label === 'Child')?.text;

  test('passes on the abort of a child whose core took 10 s to write', () => {
    expect(childOf(20)).toBe('its code passes on the SIGABRT that ended job (pid 500)');
  });

  test('does not pass on that of a child that was long gone', () => {
    expect(childOf(10)).toBeUndefined();
  });
});

test.each([
  ['04', 'likely kernel-oom'],
  ['30', 'nothing'],
])("Docker's pasted event for an end %s s after its OOM event: %s", async (seconds, claim) => {
  const file = join(scratch(), 'events.log');
  const id = '5e1f0c9a77b2'.padEnd(64, 'a');
  const events = [
    `2026-03-10T12:00:00.100000000Z container oom ${id} (image=app, name=web)`,
    `2026-03-10T12:00:${seconds}.100000000Z container die ${id} (exitCode=137, image=app, name=web)`,
  ];
  writeFileSync(file, `${events.join('\n')}\n`);
  expect(claimOf(await investigate({ target: 'web', logs: [file] }))).toBe(claim);
});

test("a server that is being stopped does not end its workers for another's failure", () => {
  const isLedBySibling = (...stop) =>
    ask(500, [
      systemd(0, 'Started api.service - API.'),
      output(5, 500, 'job', 'api.service'),
      accounted(8, 501, 1, { lived: 1 }),
      ...stop,
      sent(10, 500, 'TERM', { by: 300, comm: 'job' }),
      accounted(10, 500, 'TERM', { lived: 9 }),
    ]).summary.includes('pid 501');
  expect([isLedBySibling(), isLedBySibling(systemd(9.9, 'Stopping api.service - API...'))]).toEqual([
    true,
    false,
  ]);
});
