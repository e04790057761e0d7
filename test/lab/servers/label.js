// What the records are enough to show. These tables are model-labelled, from reading the records.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';

/** A question, what shows its cause, and whether that shows its end and killer too. The first match counts. */
const SHOWN_ON_HOST = {
  stock: [
    [/^docker-(oom|oom-loop|stop-timeout|segv|daemon-restart)\.name/, 'config.v2.json and journal', true],
    [/^compose-stop-timeout\.(service|name)/, 'config.v2.json and journal', true],
    [/^docker-(stop|kill|kill-after-child-oom)\.(name|id)/, 'config.v2.json', false],
    [/^docker-restart-loop\.(name|id)/, 'config.v2.json', true],
    [/^(docker|compose)-(stop-timeout|daemon-restart)\.id/, 'journal', true],
    [/^(docker|podman|podman-rootless)-(oom|oom-loop|oom-child|segv)\./, 'journal', true],
    [/^podman-(stop|stop-timeout|kill|kill-after-child-oom|rm-f)\.(name|id)/, 'journal', false],
    [/^slurm-(oom|oom-srun|oom-array)\.pid|^slurm-exit-1\.job/, 'journal', true],
    [/^slurm-(oom|scancel|time-limit).*\.(job|step|task)/, 'journal', false],
    [/^kubelet-oom\./, 'journal', true],
    // containerd logs its kill of the container, and then the exit of that container's pid.
    [/^kubelet-(liveness|delete)\./, 'journal', false],
    // systemd logs its signal to the pid, and that the scope was empty straight after.
    [/^people-terminate-user/, 'journal', true],
    [
      /^((postgres|gunicorn|redis|pool)-oom|make-compiler|redis-segv|supervisord-(exit|stop))/,
      'journal',
      true,
    ],
    [/^gunicorn-(timeout|reload)/, 'journal', false],
    [/^(postgres-(terminate-backend|restart)|redis-(shutdown|dpkg|needrestart))/, 'its own log', false],
    // Docker logs no names, so that of a removed container is lost.
    [/^variant-docker-oom-removed\.name/, undefined, false],
    [/^variant-\w+-(oom|exec-oom|name-again|srun-oom|segv|abort)|^people-cpu-limit/, 'journal', true],
    [/^variant-(\w+-liar\.(name|id)|kubelet-exit|supervisord-restart)/, 'journal', true],
    [/^variant-docker-(restart|scope-kill|kill-by-member|stop-init)\.(name|id)/, 'config.v2.json', false],
    [/^variant-podman-(restart|timeout|unhealthy|rootless-stop|name-before)\.(name|id)/, 'journal', false],
    [/^variant-slurm-(step-|scancel|requeue|node-down).*\.(job|step|task)$/, 'its own log', false],
    [/^variant-(kubelet-(deadline|startup|delete|ctr)|nginx-orphan|gunicorn-stop)/, 'journal', false],
  ],
  // With the recorder every death is on record, and with Docker's events a removed container's name.
  full: [
    [/^(docker|compose)-.*\.(name|service)/, 'config.v2.json and recorder', true],
    [/\.pid$/, 'recorder', true],
    [/^slurm-(scancel|time-limit)/, 'recorder', false],
    [/./, 'recorder', true],
  ],
};

const CONTAINERS = String.raw`^$1-(?!daemon|rootless).*\.name`;
const SLURM_JOBS = String.raw`^slurm-.*\.job`;

/**
 * A pasted output, the questions put to it (where $1 and $2 come from its name), those whose cause it
 * shows or the line that would show a target's, and those whose signal or code it shows.
 */
const SHOWN_IN_PASTE = [
  [
    /^(docker|podman)-inspect-(?!oom-child)(.*)$/,
    String.raw`^$1-$2\.name`,
    /^\w+-(oom|oom-loop|restart-loop|segv)\./,
    /restart-loop/,
  ],
  [/^(docker)-events.*$/, CONTAINERS, /^(?!.*(host-kill|exit-137))/, /restart-loop|docker-kill|rm-f/],
  // Podman does not always log its stop.
  [/^(podman)-events$/, CONTAINERS, (target) => new RegExp(`container (stop|kill) .*name=${target}\\)`)],
  [
    /^(docker|podman)-ps$/,
    String.raw`^$1-(?!daemon|rootless|rm-f).*\.name`,
    /restart-loop|segv/,
    /restart-loop/,
  ],
  [/^slurm-scontrol-(.*)$/, String.raw`^slurm-$1\.job`, /oom\.|scancel|time-limit|exit-1/, /exit-1/],
  [/^slurm-out-(?!exit-1|peer-kill$)(.*)$/, String.raw`^slurm-$1\.job`, /oom|scancel|time-limit/],
  [/^slurm-slurmctld$/, SLURM_JOBS, /oom\.|scancel|time-limit|exit-1/, /exit-1/],
  [/^slurm-slurmd$/, SLURM_JOBS, /oom|scancel|time-limit/],
  [/^nginx-error$/, '^nginx-worker', undefined, /./],
  [/^postgres-log$/, '^postgres-(?!sibling)', /terminate/, /kill|oom/],
  [/^gunicorn-journal$/, '^gunicorn-', /timeout|reload|oom/, /oom|kill/],
  [/^supervisord-log$/, '^supervisord-', /exit|stop/, /./],
  [/^redis-log$/, '^redis-(segv|shutdown)', /./, /segv/],
  [/^mpirun-stderr$/, '^mpirun-rank', undefined, /./],
  [/^kubelet-journal$/, String.raw`^kubelet-.*\.pod`, /liveness|delete/],
];

/** Pasted outputs that also bear a second reading of a question. */
const SECOND_READINGS = [
  // OOMKilled stays true after a child's OOM kill.
  [/inspect/, /after-child-oom/, 'kernel-oom'],
  // All that these show is the batch script's exit 1.
  [/scontrol|slurmctld/, /oom-srun/, 'self-exit'],
  // The batch script did exit, with 137.
  [/./, /slurm-peer-kill/, 'self-exit'],
];

const END = ['signal', 'exitCode'];

export const SET_UPS = Object.keys(SHOWN_ON_HOST);

/** The question as it is put to a whole host. */
export function hostQuestion(question, setUp) {
  const [, shownBy, detailed] = SHOWN_ON_HOST[setUp].find(([name]) => name.test(question.name)) ?? [];
  const request = question.request ?? null;
  if (!shownBy || !question.cause) return { ...question, request, provable: false };
  const showsRequest = request !== null && (setUp === 'full' || request.command.startsWith('sudo '));
  const shown = without(question, detailed ? [] : [...END, 'killer']);
  return { ...shown, request, showsRequest, provable: true, shownBy };
}

/** The pasted outputs in a folder that questions are put to, each with its questions. */
export function pasteQuestions(truth, folder) {
  return readdirSync(folder)
    .map((name) => join(folder, name))
    .map((file) => ({
      file,
      questions: questionsTo(truth, basename(file, '.log'), readFileSync(file, 'utf8')),
    }))
    .filter(({ questions }) => questions.length > 0);
}

function questionsTo(questions, paste, text) {
  const [file, asked, shown, detailed] = SHOWN_IN_PASTE.find(([file]) => file.test(paste)) ?? [];
  if (!file) return [];
  const chosen = new RegExp(paste.replace(file, asked));
  return questions
    .filter(({ name }) => chosen.test(name))
    .map((truth) => {
      const question = without(truth, detailed?.test(truth.name) ? ['killer'] : [...END, 'killer']);
      question.provable =
        typeof shown === 'function' ? shown(truth.target).test(text) : (shown?.test(truth.name) ?? false);
      const second = SECOND_READINGS.find(([file, name]) => file.test(paste) && name.test(truth.name));
      if (second) question.tolerated = [second[2]];
      // An end that is shown must be reported, which only a question with no cause demands.
      if (question.provable || !END.some((key) => key in question)) return question;
      return { ...question, cause: null, why: `${question.why} The text shows only how it ended.` };
    });
}

export function without(object, keys) {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}
