import { accounted, ask, claimOf, excludedIn, recorded, sent, systemd } from '../../support/story.ts';

const cgroup = '/system.slice/api.service';
const MAIN = { pid: 500, comm: 'api', ppid: 1, cgroup, start: 1 };
const PID_1 = { pid: 1, comm: 'systemd', start: -3000 };
const died = (seconds, process, status, rest) => recorded(seconds, 'death', process, { status, ...rest });
const signalled = (seconds, signal, sender) =>
  recorded(seconds, 'signal', MAIN, { signal, means: 'kill', sender });
const oomKilledChild = (seconds) =>
  died(seconds, { pid: 501, comm: 'api', ppid: 500, cgroup, start: 2 }, 9, {
    kernel: { time: 0, signal: 9, origin: 'oom' },
  });

test('a stop command that signals before systemd has logged the stop', () => {
  const story = (ppid) => [
    systemd(1, 'Started api.service - API.'),
    sent(9.99, 500, 'SIGKILL', { comm: 'kill', ppid }),
    systemd(10, 'Stopping api.service - API...'),
    systemd(10.1, 'api.service: Main process exited, code=killed, status=9/KILL'),
    accounted(10, 500, 'SIGKILL', { ppid: 1, lived: 9 }),
  ];
  expect([1, 300].map((ppid) => ask('api', story(ppid)).cause)).toEqual(['supervisor', 'peer-signal']);
});

describe('with only the recorder to read', () => {
  const claimFor = (target, records) => claimOf(ask(target, records, ['recorder']));

  test("a signal from a later process of the service is taken for its stop command, and one from another's is not", () => {
    const helper = { pid: 600, comm: 'kill', ppid: 1, start: 9, ancestors: [{ pid: 1, comm: 'systemd' }] };
    const story = (sender) => [signalled(10, 9, sender), died(10, MAIN, 9)];
    expect(claimFor(500, story({ ...helper, cgroup }))).toBe('likely supervisor by systemd');
    expect(claimFor(500, story({ ...helper, cgroup: '/system.slice/reaper.service' }))).toBe(
      'established peer-signal by kill',
    );
  });

  test('a stop is traced to an OOM kill only if it follows at once', () => {
    const story = (seconds) => [oomKilledChild(10), signalled(seconds, 15, PID_1), died(seconds, MAIN, 15)];
    expect(claimFor(500, story(10.1))).toBe('likely kernel-oom');
    expect(claimFor(500, story(60))).toBe('established supervisor by systemd');
    expect(claimFor('api.service', story(60))).toBe('likely supervisor by systemd');
  });

  test('a service that outlived the OOM kill of a child has no cause', () => {
    expect(claimFor('api.service', [oomKilledChild(10)])).toBe('nothing');
  });

  test('a stop just before the recording ends may have been a shutdown', () => {
    const report = ask(500, [signalled(3590, 15, PID_1), died(3590, MAIN, 15)], ['recorder']);
    expect(claimOf(report)).toBe('likely supervisor by systemd');
    expect(excludedIn(report)).not.toContain('host-down');
  });

  test("a service's name leads to its main process, and not to a helper", () => {
    const helper = recorded(10.5, 'exit', { ...MAIN, pid: 600, comm: 'tidy', start: 10.2 }, { status: 0 });
    expect(ask('api.service', [died(10, MAIN, 11), helper], ['recorder']).process.pid).toBe(500);
    expect(claimFor('api.service', [helper])).toBe('nothing');
  });
});

test('a signal that log rotation asks for is no death, unless the process ends of it', () => {
  const signal = systemd(10, 'api.service: Sent signal SIGHUP to main process 500 (api) on client request.');
  expect([500, 'api'].map((target) => claimOf(ask(target, [signal])))).toEqual(['nothing', 'nothing']);
  expect(claimOf(ask(500, [signal, accounted(10, 500, 'SIGHUP')]))).toBe('established supervisor by systemd');
});

test.each([
  ['a service', 'api.service', cgroup],
  ["a user's manager", 'user@1000.service', '/user.slice/user-1000.slice/user@1000.service/init.scope'],
])('the stop of %s is routine, though the process went before it was logged', (_, unit, path) => {
  const story = [
    signalled(10, 15, PID_1),
    died(10.001, { ...MAIN, cgroup: path }, 15),
    systemd(10.005, `Stopping ${unit}...`),
    systemd(10.01, `${unit}: Deactivated successfully.`),
  ];
  expect(ask(500, story, ['journal', 'recorder'])).toMatchObject({ cause: 'supervisor', abnormal: false });
});

test('a helper that its own parent ends is no news, and one that a stranger ends is', () => {
  const story = (by, comm = '(sd-mkuserns)') => [
    sent(10, 500, 'SIGKILL', { by }),
    accounted(10, 500, 'SIGKILL', { comm }),
  ];
  expect([300, 700].map((by) => ask(500, story(by)).abnormal)).toEqual([false, true]);
  expect(ask(500, story(300, '(trainer)')).abnormal).toBe(true);
});

test('an orphan that dies in a service is not its main process where systemd would have said so', () => {
  const claimWith = (watching) => claimOf(ask('api.service', [died(10, MAIN, 11)], watching));
  expect([['recorder'], ['recorder', 'journal']].map(claimWith)).toEqual(['likely crash', 'nothing']);
});
