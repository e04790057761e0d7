import { chmodSync, cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { investigate } from '../../../src/index.ts';
import { reportFrom } from '../../../src/pipeline/investigate/explain.ts';
import { slurmStores } from '../../../src/pipeline/sources/servers/slurm.ts';
import { openRoot } from '../../../src/platform/root.ts';
import { PROJECT, scratch } from '../../support/cli.ts';
import { ask, claimOf, dossierOf, excludedIn, journal, oomKilled } from '../../support/story.ts';

const RECORDED = join(PROJECT, 'fixtures/servers/slurm');
const endOf = (report) =>
  [claimOf(report), report.end?.signal ?? report.end?.exitCode].filter((part) => part !== null).join(', ');

function rootWith(conf) {
  const root = scratch();
  mkdirSync(join(root, 'etc/slurm'), { recursive: true });
  writeFileSync(join(root, 'etc/slurm/slurm.conf'), conf);
  return root;
}

function pasted(target, text) {
  const file = join(scratch(), 'paste.txt');
  writeFileSync(file, text);
  return investigate({ target, logs: [file] });
}

describe('the logs of a real Slurm 24.11', () => {
  const root = rootWith(
    'SlurmctldLogFile=/logs/slurmctld.log\nSlurmdLogFile=/logs/slurmd.log\nJobCompLoc=/logs/jobcomp.log\n',
  );
  cpSync(RECORDED, join(root, 'logs'), { recursive: true });

  test.each([
    ['48200', 'established supervisor by slurmstepd, SIGTERM', { trigger: { setting: '--time' } }],
    ['48201.0', 'established supervisor by slurmstepd, SIGKILL', { trigger: { kind: 'time-limit' } }],
    ['scancel-owner', 'established supervisor by slurmstepd, SIGTERM', { requester: { uid: 1001 } }],
    ['48203', 'established supervisor by slurmstepd, SIGTERM', { requester: { uid: 0 } }],
    ['48204', 'nothing, 137', {}],
    ['48205', 'nothing, SIGKILL', {}],
    ['48206', 'likely self-exit, 1', {}],
    ['48207_1', 'established supervisor by slurmstepd, SIGTERM', { requester: { uid: 1001 } }],
    ['48207_2', 'established supervisor by slurmstepd, SIGTERM', { process: { job: '48207_2' } }],
    ['48208.0', 'likely supervisor by slurmstepd, SIGKILL', {}],
    ['48208', 'likely self-exit, 0', {}],
  ])('%s', async (target, end, details) => {
    const report = await investigate({ target, root, tz: 'UTC' });
    expect(endOf(report)).toBe(end);
    expect(report).toMatchObject(details);
  });

  test('scontrol gives the limit, what was used, and when it ended', async () => {
    expect(await investigate({ target: '48200', logs: [join(RECORDED, 'scontrol.txt')] })).toMatchObject({
      cause: 'supervisor',
      trigger: { setting: '--time', limit: '00:01:00', used: '00:01:25' },
      end: { time: '2026-12-29T21:43:00.000Z' },
    });
  });
});

const SACCT = `
JobID           JobName      State ExitCode     ReqMem     MaxRSS    Elapsed  Timelimit
------------ ---------- ---------- -------- ---------- ---------- ---------- ----------
71                  fit OUT_OF_ME+    0:125         4G              00:10:02   01:00:00
71.batch          batch OUT_OF_ME+    0:125              4093952K   00:10:02
72                  fit    TIMEOUT      0:0         4G              01:00:21   01:00:00
72.batch          batch  CANCELLED     0:15                 9400K   01:00:22
73                  fit     FAILED      9:0         4G              00:01:00   01:00:00
74                  fit     FAILED      1:0         4G              00:31:00   01:00:00
74.0             python OUT_OF_ME+    0:125              4093952K   00:01:00
74.1             python     FAILED      1:0                 9400K   00:30:00
75                  fit     FAILED      1:0         4G              00:01:00   01:00:00
75.0             python OUT_OF_ME+    0:125              4093952K   00:01:00`;
const SEFF = `Job ID: 76
Cluster: lab
State: OUT_OF_MEMORY (exit code 0)
Job Wall-clock time: 00:10:02
Memory Utilized: 3.91 GB
Memory Efficiency: 97.75% of 4.00 GB (4.00 GB/node)`;
const MEMORY = { setting: '--mem', limit: '4 GiB', used: '3.9 GiB' };

test.each([
  ['71', SACCT, 'kernel-oom', MEMORY],
  ['72', SACCT, 'supervisor', { setting: '--time', limit: '01:00:00', used: '01:00:21' }],
  ['73', SACCT, null, undefined],
  ['74', SACCT, 'self-exit', undefined],
  ['74.0', SACCT, 'kernel-oom', undefined],
  ['75', SACCT, 'kernel-oom', MEMORY],
  ['76', SEFF, 'kernel-oom', MEMORY],
])('job %s of a pasted report', async (target, text, cause, trigger) => {
  expect(await pasted(target, text)).toMatchObject({ cause, abnormal: true, ...(trigger && { trigger }) });
});

test('an OOM kill that names no limit is still answered with --mem', async () => {
  const report = await pasted('77', 'slurmstepd: error: Detected 1 oom_kill event in StepId=77.0.');
  expect(report.next).toBe('Use less memory, or raise --mem for job 77.');
});

describe('an earlier event is not blamed for a later death', () => {
  const ctld = (seconds, text) => journal(seconds, 'slurmctld', text);
  const stepd = (seconds, text) => journal(seconds, 'slurmstepd', text);
  const failed = (seconds) => ctld(seconds, '_job_complete: JobId=42 WEXITSTATUS 1');
  const inStep = (seconds) =>
    oomKilled(seconds, 500, '/system.slice/slurmstepd.scope/job_42/step_0/user/task_0');
  const detected = (seconds) =>
    stepd(seconds, '[42.batch] error: Detected 1 oom_kill event in StepId=42.batch.');
  const cancelled = (seconds, what, why = '') =>
    stepd(seconds, `error: *** ${what} ON n1 CANCELLED AT 2026-03-10T12:00:00 ${why}***`);
  const request = (seconds) => ctld(seconds, '_slurm_rpc_kill_job: REQUEST_KILL_JOB JobId=42 uid 1000');

  test.each([
    ["a step's OOM kill, minutes before", [inStep(10), failed(200)], 'likely self-exit'],
    [
      "a step's OOM kill, and then the next step",
      [inStep(10), stepd(11, 'launch task StepId=42.1 request from UID:1000'), failed(15)],
      'likely self-exit',
    ],
    ["a step's OOM kill that the script passes on", [inStep(10), failed(15)], 'likely kernel-oom'],
    [
      "a step's time limit",
      [cancelled(10, 'STEP 42.0', 'DUE TO TIME LIMIT '), failed(200)],
      'likely self-exit',
    ],
    [
      "a step's time limit, long before",
      [cancelled(10, 'STEP 42.0', 'DUE TO TIME LIMIT '), failed(900)],
      'likely self-exit',
    ],
    ['a signal that scancel sent', [request(10), failed(100)], 'likely self-exit'],
    [
      'an OOM kill that is reported only at a scancel',
      [request(100), cancelled(100, 'JOB 42'), detected(101)],
      'likely supervisor by slurmstepd',
    ],
  ])('%s', (_, records, claim) => expect(claimOf(ask(42, records, ['journal']))).toBe(claim));
});

describe("what this host's kernel log says of a job", () => {
  const killed = journal(10, 'slurmctld', '_job_complete: JobId=42 WTERMSIG 9');
  const excludedFor = (nodes, ...more) => {
    const allocated = journal(0, 'slurmctld', `sched: Allocate JobId=42 NodeList=${nodes} #CPUs=1`);
    const dossier = dossierOf([allocated, killed, ...more], ['journal']);
    return excludedIn(reportFrom({ ...dossier, host: { ...dossier.host, name: 'n1' } }, { target: '42' }));
  };
  const oomIn = (folder) =>
    oomKilled(9.5, 500, `/system.slice/slurmstepd.scope/${folder}/step_0/user/task_0`);

  test('silence counts only if the job ran here alone', () => {
    expect(excludedFor('n1')).toEqual(expect.arrayContaining(['kernel-oom', 'host-down']));
    expect(excludedFor('n2')).toEqual(['crash', 'self-exit']);
    expect(excludedFor('n[1-2]')).toEqual(['crash', 'self-exit']);
  });

  test('an OOM kill in a cgroup that is named by a SLUID may be in any job', () => {
    expect(excludedFor('n1', oomIn('job_43'))).toContain('kernel-oom');
    expect(excludedFor('n1', oomIn('s8FQ2M4K7ZB1C0'))).not.toContain('kernel-oom');
  });
});

describe("Slurm's own commands", () => {
  const path = process.env.PATH;
  afterEach(() => (process.env.PATH = path));

  async function asking(sacct, patienceMs) {
    const bin = scratch();
    for (const [name, script] of Object.entries({
      sacct,
      scontrol: 'echo "Invalid job id specified" >&2; exit 1',
    })) {
      writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`);
      chmodSync(join(bin, name), 0o755);
    }
    process.env.PATH = `${bin}:${path}`;
    const [store] = slurmStores(openRoot(rootWith('ClusterName=lab\n')), patienceMs);
    const records = [];
    for await (const batch of store.read({ kind: 'name', name: '70_3', step: 'rest' }))
      records.push(...batch);
    const dossier = {
      host: { users: { 1002: 'ops' }, signalRuleKeys: [] },
      records,
      coverage: [await store.coverage()],
      running: [],
    };
    return reportFrom(dossier, { target: '70_3' });
  }

  test('sacct says who cancelled an array task', async () => {
    const row = '70_3|74|CANCELLED by 1002|0:0|2026-03-10T12:00:00|00:01:00|01:00:00|4G||1001|n2|fit';
    const report = await asking(`echo "\${3#--format=}" | tr , '|'; echo '${row}'`, 60_000);
    expect(report.summary).toMatch(/^job 70_3 was ended at the request of ops/);
    expect(report.end.time).toBe('2026-03-10T12:00:00.000Z');
  });

  test('one that hangs is a stated gap', async () => {
    const { outcome, sources } = await asking('exec sleep 600', 200);
    expect(outcome).toBe('not-found');
    expect(sources[0]).toMatchObject({
      state: 'damaged',
      problem: expect.stringContaining('sacct: no answer in 0.2 s'),
    });
  });
});
