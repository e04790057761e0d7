// The recordings of the servers lab: a real host, stock and after `setup --apply`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { investigate } from '../../../src/index.ts';
import { answer } from '../../../src/pipeline/describe/answer.ts';
import { Inquiry, sceneOf } from '../../../src/pipeline/investigate/inquiry.ts';
import { listDeaths } from '../../../src/pipeline/investigate/list.ts';
import { openHosts } from '../../../src/pipeline/investigate/open-hosts.ts';
import { pasteQuestions } from '../../lab/servers/label.js';
import { casesIn, falsehoods, firmFalsehoods, omissions } from '../../support/cases.ts';

/** One question of each way of finding a target, which the planner answers as it would for a user. */
const PLANNED = new RegExp(
  process.env.WHOKILLED_PLANNED ??
    '^(docker-(stop.id|daemon-restart.name|rm-f.name)|compose.*service|podman-kill.name|slurm-oom-(srun.step|array.task)|kubelet-liveness.pod|supervisord-stop.name|redis-dpkg|people-terminate-user)',
);
const DAEMONS = /^(?:docker|containerd|podman|slurm|kubelet)/;

/** All that some logs hold. */
async function wholeDossier(evidence) {
  const {
    hosts: [host],
    close,
  } = await openHosts(evidence);
  const inquiry = new Inquiry(host);
  const range = { earliest: 0, latest: Date.UTC(2100, 0) };
  await inquiry.ask([
    { kind: 'window', range },
    { kind: 'landmarks', range },
  ]);
  return inquiry.dossier().finally(close);
}

function faultsIn(dossier, questions, checks) {
  const scene = sceneOf(dossier);
  return questions.flatMap((question) => {
    const at = question.at && Date.parse(question.at);
    return faultsOf(question, answer(scene, { target: question.target, at }), checks);
  });
}

function faultsOf(question, report, checks = [falsehoods, omissions]) {
  return checks
    .flatMap((check) => check(question, report))
    .map((fault) => `${question.name} ${fault}: ${report.summary}`);
}

const hosts = casesIn('servers/hosts');

describe.each(hosts)('$name', ({ folder, root, questions, staged }) => {
  let dossier;
  beforeAll(async () => {
    dossier = await wholeDossier({ root });
  });

  test('every question gets all that the records prove, and nothing more', () => {
    expect(questions.length).toBeGreaterThan(250);
    expect(faultsIn(dossier, questions)).toEqual([]);
  });

  test('a kill that somebody asked for is not put down to a limit', () => {
    const scene = sceneOf(dossier);
    const advice = questions
      .filter(({ name, provable }) => /^(?:docker|podman)-kill\b/.test(name) && provable)
      .map(({ target, at }) => answer(scene, { target, at: at && Date.parse(at) }).next);
    expect(advice.length).toBeGreaterThan(1);
    expect(advice.filter((each) => !each.includes('on request'))).toEqual([]);
  });

  test('the planner reads enough to say the same', async () => {
    const faults = [];
    for (const each of questions.filter(({ name }) => PLANNED.test(name)))
      faults.push(...faultsOf(each, await investigate({ target: each.target, at: each.at, root })));
    expect(faults).toEqual([]);
  }, 600_000);

  test('daemons that log 3 s late make nothing false', () => {
    const late = (record) => ({
      ...record,
      time: { earliest: record.time.earliest + 3000, latest: record.time.latest + 3000 },
    });
    const records = dossier.records.map((each) =>
      each.time && DAEMONS.test(each.writer) ? late(each) : each,
    );
    expect(faultsIn({ ...dossier, records }, questions, [firmFalsehoods])).toEqual([]);
  });

  test("each tool's own output, pasted, gives all that it shows and nothing more", async () => {
    const truth = readFileSync(join(folder, 'truth.jsonl'), 'utf8').trim().split('\n').map(JSON.parse);
    const pastes = pasteQuestions(truth, join(folder, 'pasted'));
    const faults = [];
    for (const { file, questions } of pastes) {
      const found = faultsIn(await wholeDossier({ logs: [file] }), questions);
      faults.push(...found.map((fault) => `${file}: ${fault}`));
    }
    expect(pastes.length).toBeGreaterThan(40);
    expect(faults).toEqual([]);
  });

  describe('the bare list', () => {
    let rows;
    beforeAll(async () => {
      ({ incidents: rows } = await listDeaths({ limit: 500 }, { root }));
    });
    const isOf = ({ targets }, { process: { pid, job, container, workload } }) =>
      [pid, job, container?.slice(0, 12), workload?.name].some((name) => targets.includes(String(name)));
    const rowsWith = (test) => rows.filter(({ deaths }) => deaths.some(test));
    // A container may have lost a child before it ended, so its pid is the better sign.
    const rowsOf = (work) => {
      const pids = new Set(staged.filter((other) => other !== work).map(({ pid }) => pid));
      return rowsWith((death) => isOf(work, death) && !(death.process.pid && pids.has(death.process.pid)));
    };

    test('has one row for each staged incident that is on record, and none for routine work', () => {
      const counts = staged
        .filter(({ kind, provable }) => kind === 'routine' || (kind === 'incident' && provable))
        .map((work) => ({ ...work, rows: rowsOf(work).length }));
      expect(counts.filter(({ kind, rows }) => rows !== (kind === 'incident' ? 1 : 0))).toEqual([]);
    });

    test('has no row but those, and none for two of them', () => {
      const others = rows.filter((row) => staged.filter((work) => rowsOf(work).includes(row)).length !== 1);
      expect(others.map(({ deaths }) => deaths[0].summary)).toEqual([]);
    });

    test.each([
      ['postgres-oom', 'postgres'],
      ['docker-oom-loop', 'leaky'],
      ['gunicorn-oom', 'gunicorn (shop)'],
      ['supervisord-exit', 'importer'],
      ['kubelet-oom', 'default/ranker-node1'],
    ])('leads %s with its first death, under the name %s', (staging, name) => {
      const work = staged.find((each) => each.name === staging);
      const [row] = rowsOf(work);
      expect([row.name, row.deaths[0].process.pid]).toEqual([name, work.pid]);
    });
  });
});

test('a sleep that goes with a logout which someone else ordered is news, though systemd does not name it', async () => {
  const { root, questions } = hosts.find(({ name }) => name === 'servers-full');
  const { target, at } = questions.find(({ name }) => name === 'people-terminate-user.pid');
  const dossier = await wholeDossier({ root });
  const records = dossier.records
    .filter(({ text }) => !text.includes('Killing process'))
    .map((each) =>
      each.text.includes(target) ? { ...each, text: each.text.replace(/\bjob\b/g, 'sleep') } : each,
    );
  const report = answer(sceneOf({ ...dossier, records }), { target, at: at && Date.parse(at) });
  expect(report).toMatchObject({ process: { comm: 'sleep' }, cause: 'supervisor', abnormal: true });
}, 120_000);

test("where only a job's own end is on record, its OOM kill is told as the loss of a process", async () => {
  const { root, questions } = hosts.find(({ name }) => name.endsWith('stock'));
  const [job, pid] = ['job', 'pid'].map((by) => questions.find(({ name }) => name === `slurm-oom.${by}`));
  const [{ reason }] = answer(sceneOf(await wholeDossier({ root })), { target: job.target }).verdicts;
  expect(reason).toContain(`it lost its process job (pid ${pid.target}): a cgroup that held it reached`);
});
