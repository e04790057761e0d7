import {
  accounted,
  ask,
  audit,
  claimOf,
  journal,
  ledgered,
  oomKilled,
  oomLine,
  output,
  sent,
  syslog,
  systemd,
} from '../../support/story.ts';

const started = (seconds, unit = 'api.service') => systemd(seconds, `Started ${unit} - API.`);
const stopping = (seconds) => systemd(seconds, 'Stopping api.service - API...');
const succeeded = (seconds) => systemd(seconds, 'api.service: Deactivated successfully.');
const mainEnded = (seconds, how) => systemd(seconds, `api.service: Main process exited, ${how}`);
const KILLED = 'code=killed, status=9/KILL';

describe('a sent signal', () => {
  test.each([
    ['is a death if it is an accepted SIGKILL', [sent(10, 500, 'KILL')], 'established peer-signal by reaper'],
    ['is no death otherwise', [sent(10, 500, 'TERM')], 'nothing'],
    [
      'is established by an end of that signal',
      [sent(10, 500, 'TERM'), accounted(10, 500, 'TERM')],
      'established peer-signal by reaper',
    ],
    [
      'is only likely if that end comes much later',
      [sent(10, 500, 'TERM'), accounted(50, 500, 'TERM', { lived: 90 })],
      'likely peer-signal by reaper',
    ],
    [
      'does not explain an end by another signal',
      [sent(10, 500, 'TERM'), accounted(10, 500, 'KILL')],
      'nothing',
    ],
    [
      'is likely if an exit follows at once',
      [sent(10, 500, 'TERM'), accounted(11, 500, 0)],
      'likely peer-signal by reaper',
    ],
    [
      'is likely if a later exit code names it',
      [sent(10, 500, 'TERM'), accounted(40, 500, 143, { lived: 90 })],
      'likely peer-signal by reaper',
    ],
    [
      'keeps a later exit from being established',
      [sent(10, 500, 'TERM'), accounted(40, 500, 0, { lived: 90 })],
      'likely self-exit',
    ],
    [
      'does not count if refused',
      [sent(10, 500, 'KILL', { success: 'no' }), accounted(10, 500, 'KILL')],
      'nothing',
    ],
    [
      'does not count against a zombie',
      [accounted(10, 500, 3), sent(10.5, 500, 'KILL')],
      'established self-exit',
    ],
    [
      'does not count against an earlier holder of the pid',
      [sent(10, 500, 'TERM'), accounted(60, 500, 'TERM', { lived: 5 })],
      'nothing',
    ],
    [
      "proves nothing when another user's group kill only lists it",
      [sent(10, 500, 'KILL', { uid: 1002, target: -1 })],
      'nothing',
    ],
    [
      'belongs to the first of two senders',
      [
        sent(10, 500, 'KILL', { comm: 'first' }),
        sent(10.2, 500, 'KILL', { by: 701, comm: 'second' }),
        accounted(10, 500, 'KILL'),
      ],
      'established peer-signal by first',
    ],
    [
      'belongs to the sender, not to the runtime that raised it again',
      [sent(10, 500, 'TERM'), sent(10.1, 500, 'TERM', { by: 500, comm: 'job' }), accounted(10, 500, 'TERM')],
      'established peer-signal by reaper',
    ],
    [
      'is not blamed on a process that re-raised Ctrl-C',
      [sent(10, 500, 'INT', { by: 500, comm: 'job' }), accounted(10, 500, 'INT')],
      'nothing',
    ],
    [
      'loses to the OOM killer, which picks only the living',
      [sent(10, 500, 'KILL'), oomKilled(10.1, 500), accounted(10, 500, 'KILL')],
      'established kernel-oom',
    ],
  ])('%s', (_, records, claim) => expect(claimOf(ask(500, records))).toBe(claim));
});

describe('the cause is the one that decided', () => {
  const died = accounted(10, 500, 'TERM');
  test.each([
    [
      'earlyoom calling kill() is oomd',
      [sent(10, 500, 'TERM', { comm: 'earlyoom', exe: '/usr/bin/earlyoom' }), died],
      'established oomd by earlyoom',
    ],
    [
      "a user's program named earlyoom is a peer",
      [sent(10, 500, 'TERM', { comm: 'earlyoom', exe: '/home/ml/earlyoom', uid: 1000 }), died],
      'established peer-signal by earlyoom',
    ],
    [
      'PID 1 is a supervisor',
      [sent(10, 500, 'TERM', { by: 1, comm: 'systemd' }), died],
      'established supervisor by systemd',
    ],
    [
      'a master is the supervisor of its worker',
      [sent(10, 500, 'TERM', { by: 300, comm: 'nginx' }), died],
      'established supervisor by nginx',
    ],
    [
      'our launcher only passes a signal on',
      [sent(10, 300, 'TERM'), sent(10.1, 500, 'TERM', { by: 300, comm: 'whokilled' }), died],
      'established peer-signal by reaper',
    ],
    [
      "a unit's ExecStop=kill is part of the stop",
      [
        started(5),
        output(6, 500, 'job', 'api.service'),
        stopping(9.9),
        sent(10, 500, 'TERM', { comm: 'kill', ppid: 1 }),
        accounted(10, 500, 'TERM', { ppid: 1 }),
        succeeded(10.1),
      ],
      'established supervisor by systemd',
    ],
    [
      'a stop during a reboot is the host going down',
      [
        started(5),
        output(6, 500, 'job', 'api.service'),
        journal(9, 'systemd-logind', 'System is rebooting.'),
        stopping(9.9),
        accounted(10, 500, 'TERM', { ppid: 1 }),
        succeeded(10.1),
      ],
      'established host-down',
    ],
    [
      "a stop under OOMPolicy is the kernel's doing",
      [
        started(5),
        output(6, 500, 'job', 'api.service'),
        oomKilled(9.8, 501, '/system.slice/api.service'),
        systemd(9.9, 'api.service: A process of this unit has been killed by the OOM killer.'),
        accounted(10, 500, 'TERM', { ppid: 1 }),
        systemd(10.1, "api.service: Failed with result 'oom-kill'."),
      ],
      'established kernel-oom',
    ],
  ])('%s', (_, records, claim) => expect(claimOf(ask(500, records))).toBe(claim));
});

describe('the status alone', () => {
  test.each([
    ['SEGV', ['pacct'], 'likely crash'],
    ['SEGV', ['pacct', 'journal', 'audit'], 'likely crash'],
    ['XCPU', ['pacct'], 'likely kernel-signal'],
    ['HUP', ['pacct'], 'nothing'],
    ['HUP', ['pacct', 'audit'], 'likely kernel-signal'],
    ['KILL', ['pacct', 'journal', 'audit'], 'nothing'],
    [137, ['pacct'], 'likely self-exit'],
    [137, ['pacct', 'journal', 'audit'], 'established self-exit'],
    [130, ['pacct', 'journal', 'audit'], 'likely self-exit'],
  ])('%s, with %s watching, gives %s', (end, watching, claim) => {
    expect(claimOf(ask(500, [accounted(10, 500, end)], watching))).toBe(claim);
  });

  test('an exit while some unit was being stopped is only likely', () => {
    expect(claimOf(ask(500, [stopping(9), accounted(10, 500, 0)]))).toBe('likely self-exit');
  });

  test('an exit after audit lost records is only likely', () => {
    const lost = journal(30, 'kernel', 'audit: audit_lost=12 audit_rate_limit=0 audit_backlog_limit=64');
    expect(claimOf(ask(500, [accounted(10, 500, 0), lost]))).toBe('likely self-exit');
  });

  test('an exit after auditd stopped is only likely', () => {
    expect(
      claimOf(ask(500, [audit(0, 'DAEMON_END', 'op=terminate res=success'), accounted(10, 500, 0)])),
    ).toBe('likely self-exit');
  });
});

describe('a unit', () => {
  test.each([
    [
      'is tied to the one child of systemd that fits',
      [started(5), sent(10, 500, 'KILL'), accounted(10, 500, 'KILL', { ppid: 1 }), mainEnded(10.1, KILLED)],
      'likely peer-signal by reaper',
    ],
    [
      'is tied to neither of two that fit',
      [
        started(5),
        sent(10, 500, 'KILL'),
        accounted(10, 500, 'KILL', { ppid: 1 }),
        accounted(10, 501, 'KILL', { ppid: 1 }),
        mainEnded(10.1, KILLED),
      ],
      'nothing',
    ],
    [
      'is not tied to a process that started at another time',
      [
        started(-100),
        sent(10, 500, 'KILL'),
        accounted(10, 500, 'KILL', { ppid: 1 }),
        mainEnded(10.1, KILLED),
      ],
      'nothing',
    ],
    [
      'is tied to a lone victim of a few seconds before',
      [started(1), journal(5, 'kernel', oomLine(500)), mainEnded(10, KILLED)],
      'likely kernel-oom',
    ],
    [
      'is tied to its namesake among two victims',
      [
        started(1),
        journal(10, 'kernel', oomLine(501)),
        journal(10, 'kernel', oomLine(500).replace('job', 'api')),
        mainEnded(10.1, KILLED),
      ],
      'likely kernel-oom',
    ],
    [
      'is not tied to a victim in another cgroup',
      [started(5), oomKilled(10, 500), mainEnded(10.1, KILLED)],
      'nothing',
    ],
    [
      'that lost a worker and carried on did not die',
      [started(5), oomKilled(10, 500, '/system.slice/api.service')],
      'nothing',
    ],
    ['that succeeded with no stop may have been sent SIGTERM', [started(5), succeeded(10)], 'nothing'],
    [
      'that failed before its stop was not ended by it',
      [started(5), mainEnded(10, 'code=exited, status=1/FAILURE'), stopping(10.1)],
      'likely self-exit',
    ],
    [
      'that crashed while stopping crashed',
      [started(5), stopping(10), mainEnded(10.1, 'code=dumped, status=11/SEGV')],
      'likely crash',
    ],
    [
      'means its last run that ended',
      [started(5), mainEnded(10, KILLED), started(20), stopping(30), succeeded(30.1), started(40)],
      'established supervisor by systemd',
    ],
    [
      "is not a user's unit of the same name",
      [
        started(5),
        mainEnded(10, KILLED),
        systemd(9.9, 'api.service: Watchdog timeout (limit 1s)!', { writerPid: 900, authorUid: 1000 }),
      ],
      'nothing',
    ],
  ])('%s', (_, records, claim) => expect(claimOf(ask('api', records))).toBe(claim));
});

describe('what any user can write', () => {
  test('a syslog line is ignored where the journal was recording, and likely elsewhere', () => {
    const line = syslog(10, 'kernel', oomLine(500));
    expect(ask(500, [line], ['journal', 'syslog']).outcome).toBe('not-found');
    expect(claimOf(ask(500, [line], ['syslog']))).toBe('likely kernel-oom');
  });

  test("a user's manager cannot speak of another user's process", () => {
    const line = systemd(10, 'x.service: Killing process 500 (job) with signal SIGKILL.', {
      writerPid: 900,
      authorUid: 1002,
    });
    expect(claimOf(ask(500, [line, accounted(10, 500, 'KILL')]))).toBe('nothing');
  });
});

describe('an end that is not what it seems', () => {
  const leaderLeft = accounted(10, 500, 0, { flags: 'AXSIG ' });
  const shell = { by: 300, comm: 'bash', uid: 1000 };
  test.each([
    [
      'exit code 0 of a first thread that left early',
      [sent(10, 500, 'KILL'), leaderLeft],
      'likely peer-signal by reaper',
    ],
    ['the same, under the OOM killer', [oomKilled(10, 500), leaderLeft], 'likely kernel-oom'],
    ['the same flag on an ordinary exit', [leaderLeft], 'established self-exit'],
    [
      'a SIGKILL that took an hour',
      [sent(-3000, 500, 'KILL'), accounted(600, 500, 'KILL', { lived: 4000 })],
      'likely peer-signal by reaper',
    ],
    [
      'an exit long after seccomp killed one thread',
      [
        audit(10, 'SECCOMP', 'uid=1000 pid=500 comm="job" sig=31 syscall=41 code=0x0'),
        accounted(60, 500, 0, { lived: 90 }),
      ],
      'likely self-exit',
    ],
    [
      'a signal that sudo passed on',
      [sent(10, 300, 'TERM'), sent(10.1, 500, 'TERM', { by: 300, comm: 'sudo' }), accounted(10, 500, 'TERM')],
      'established peer-signal by reaper',
    ],
    [
      "a shell's SIGHUP as its terminal closes",
      [sent(10, 500, 'HUP', shell), accounted(10, 500, 'HUP'), accounted(10, 300, 'HUP', { comm: 'bash' })],
      'likely kernel-signal',
    ],
    [
      "a shell's SIGHUP that someone typed",
      [sent(10, 500, 'HUP', shell), accounted(10, 500, 'HUP')],
      'established peer-signal by bash',
    ],
    [
      "a worker's SIGTERM as its parent's unit stops",
      [
        started(5),
        stopping(10),
        accounted(10, 500, 'TERM'),
        accounted(10, 300, 'TERM', { ppid: 1 }),
        succeeded(10.1),
      ],
      'likely supervisor by systemd',
    ],
    [
      "a user's word, under a manager's name, about an unknown pid",
      [
        journal(10, 'gunicorn', '[7] [CRITICAL] WORKER TIMEOUT (pid:500)', { authorUid: 1002 }),
        journal(10.5, 'gunicorn', '[7] [ERROR] Worker (pid:500) was sent SIGKILL!', { authorUid: 1002 }),
      ],
      'likely supervisor by gunicorn',
    ],
  ])('%s', (_, records, claim) => expect(claimOf(ask(500, records))).toBe(claim));

  test('a one-shot unit that finished had exited', () => {
    const records = [
      systemd(5, 'Starting api.service - API...'),
      succeeded(10),
      systemd(10, 'Finished api.service - API.'),
    ];
    expect(claimOf(ask('api', records))).toBe('likely self-exit');
  });
});

test('a job that is killed before its launcher has written of it is still one life', () => {
  const records = [
    sent(10, 500, 'KILL'),
    ledgered(13, 'launch'),
    ledgered(14, 'exit', { signal: 'SIGKILL' }),
  ];
  expect(claimOf(ask('nightly', records))).toBe('established peer-signal by reaper');
});

test.each([
  ['is restarted', ['Started tiler.service - Tiles.']],
  [
    'reaches its start limit',
    [
      'tiler.service: Start request repeated too quickly.',
      "tiler.service: Failed with result 'core-dump'.",
      'Failed to start tiler.service - Tiles.',
    ],
  ],
])('a unit that %s after a long pause is asked about its death', (_, lastLines) => {
  const report = ask('tiler', [
    systemd(1, 'Started tiler.service - Tiles.'),
    systemd(5, 'tiler.service: Main process exited, code=dumped, status=11/SEGV'),
    systemd(5, "tiler.service: Failed with result 'core-dump'."),
    systemd(65, 'tiler.service: Scheduled restart job, restart counter is at 5.'),
    systemd(65, 'Stopped tiler.service - Tiles.'),
    ...lastLines.map((line) => systemd(65, line)),
  ]);
  expect([claimOf(report), report.end.signal, report.otherMatches]).toEqual(['likely crash', 'SIGSEGV', []]);
});

describe("a unit's control process that fails", () => {
  const failed = systemd(20, 'api.service: Control process exited, code=exited, status=1/FAILURE');

  test('does not end a unit that runs on', () => {
    const report = ask('api.service', [started(0), failed]);
    expect([claimOf(report), report.end]).toEqual(['nothing', null]);
  });

  test('gives its status to a unit that fails with it', () => {
    const report = ask('api.service', [failed, systemd(20, "api.service: Failed with result 'exit-code'.")]);
    expect([claimOf(report), report.end.exitCode]).toEqual(['likely self-exit', 1]);
  });
});
