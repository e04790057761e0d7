import { accounted, ask, audit, journal, oomKilled, sent, systemd } from '../../support/story.ts';

const sudo = (seconds, command) =>
  journal(seconds, 'sudo', `     ops : PWD=/ ; USER=root ; COMMAND=${command}`, { writerPid: 800 });
const stop = [
  systemd(5, 'Started api.service - API.'),
  systemd(10, 'Stopping api.service - API...'),
  systemd(10.1, 'api.service: Deactivated successfully.'),
];
const textOf = (rows, label) => rows.find((row) => row.label === label)?.text;

test.each([
  [[sudo(9, '/usr/bin/systemctl restart api')], 'ops ran: sudo systemctl restart api'],
  [[sudo(-60, '/usr/bin/apt upgrade')], 'ops ran: sudo apt upgrade'],
  [
    [systemd(0, 'Starting apt-daily-upgrade.service - Upgrades...')],
    'a package upgrade (apt-daily-upgrade.service) was under way',
  ],
  [[sudo(9, '/usr/bin/systemctl restart other')], 'who asked for it was not recorded'],
])('the request behind a stop: %#', (records, request) => {
  expect(textOf(ask('api.service', [...stop, ...records]).details, 'Request')).toBe(request);
});

test('a sudo command that names the pid is context, and accuses nobody', () => {
  const report = ask(
    500,
    [sudo(9.5, '/usr/bin/kill -9 500'), accounted(10, 500, 'KILL')],
    ['journal', 'pacct'],
  );
  expect([report.cause, report.killer]).toEqual([null, null]);
  expect(textOf(report.context, 'Sudo')).toBe('ops ran: sudo /usr/bin/kill -9 500');
});

test('a GPU error nearby is context', () => {
  const report = ask(500, [
    journal(8, 'kernel', 'NVRM: Xid (PCI:0000:3b:00): 79, pid=500, GPU has fallen off the bus.'),
    accounted(10, 500, 1),
  ]);
  expect(report.cause).toBe('self-exit');
  expect(textOf(report.context, 'GPU')).toContain('79');
});

test("a killer's cron job is named", () => {
  const [call, target] = sent(10, 500, 'KILL', { auid: 1000, uid: 1000 });
  const report = ask(500, [
    audit(
      9,
      'USER_START',
      `pid=650 uid=0 auid=1000 ses=12 msg='op=PAM:session_open acct="ml" exe="/usr/sbin/cron" addr=? res=success'`,
    ),
    journal(9, 'CRON', '(ml) CMD (/opt/reaper --old)', { fields: { _AUDIT_SESSION: '12' } }),
    { ...call, text: call.text.replace('ses=4294967295', 'ses=12') },
    target,
  ]);
  expect(report.summary).toBe('job (pid 500) was killed by reaper (pid 700), run by a cron job of ml.');
  expect(textOf(report.details, 'Cron job')).toBe('/opt/reaper --old');
});

test.each([
  [`/system.slice/docker-${'c'.repeat(64)}.scope`, { container: 'c'.repeat(64) }],
  ['/system.slice/slurmstepd.scope/job_4711/step_0/user/task_0', { job: '4711' }],
  [
    `/kubepods/burstable/pod0a1b2c3d-1111-2222-3333-444455556666/${'d'.repeat(64)}`,
    { pod: '0a1b2c3d-1111-2222-3333-444455556666', container: 'd'.repeat(64) },
  ],
])('the cgroup %s names its owner, who can be asked about', (cgroup, groups) => {
  const records = oomKilled(10, 500, cgroup);
  expect(ask(500, records).process).toMatchObject(groups);
  for (const name of Object.values(groups)) expect(ask(name, records).cause).toBe('kernel-oom');
});

test("a wrapper's 137 points to its child", () => {
  const records = [
    oomKilled(10, 501),
    accounted(10, 501, 'KILL', { ppid: 500 }),
    accounted(10, 500, 137, { comm: 'sh' }),
  ];
  const report = ask(500, records);
  expect(report.cause).toBe('self-exit');
  expect(report.next).toBe('Ask about its child: `whokilled 501 --at 2026-03-10T12:00:10Z`');
});

test('a stop is traced to one command of a shell that sudo ran', () => {
  const command = "/usr/bin/sh -c 'systemctl stop api; systemctl start other'";
  const requester = (unit) =>
    ask(unit, [
      sudo(9, command),
      systemd(10, `Stopping ${unit} - A service...`),
      systemd(10.1, `${unit}: Deactivated successfully.`),
    ]).requester;
  expect([requester('api.service')?.user, requester('other.service')?.user]).toEqual(['ops', undefined]);
});
