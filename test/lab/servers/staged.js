// Which deaths belong together, and which of them a person wants in the list. This is model-labelled.

/** Deaths that followed from another, with the one that came first. */
const FOLLOWS = {
  'postgres-sibling': 'postgres-kill',
  'pool-sibling': 'pool-oom',
  'pool-parent': 'pool-oom',
  'make-parent': 'make-compiler',
  'mpirun-sibling': 'mpirun-rank',
  'variant-mpirun-after-exit': 'variant-mpirun-exit',
  'variant-mpirun-after-segv': 'variant-mpirun-segv',
  'variant-slurm-task-sibling': 'variant-slurm-task-kill',
  'variant-docker-shim-kill': 'variant-docker-shim',
  'variant-nginx-orphan': 'variant-nginx-master-kill',
};

/** Whatever is not here is an `incident`. */
const KINDS = {
  // An orderly stop, reload or restart that the process obeyed.
  routine: [
    ...['docker-stop', 'podman-stop', 'supervisord-stop', 'nginx-reload', 'nginx-survives-logrotate'],
    ...['gunicorn-reload', 'redis-shutdown', 'redis-dpkg', 'redis-needrestart', 'postgres-restart'],
    ...['variant-docker-stop-init', 'variant-gunicorn-stop', 'variant-supervisord-restart'],
    'variant-kubelet-delete-in-time',
  ],
  // Its owner ended it on purpose, so a list is fair with it and without it.
  either: ['slurm-scancel-owner', 'people-tmux', 'variant-slurm-step-cancel'],
};

/** Groups a host's labelled questions by what was staged. A question's name is DEATH.WAY-OF-ASKING. */
export function stagedWork(questions) {
  const groups = new Map();
  for (const question of questions) {
    const [death] = question.name.split('.');
    const name = FOLLOWS[death] ?? death;
    groups.set(name, [...(groups.get(name) ?? []), question]);
  }
  return [...groups].map(([name, members]) => {
    const first = members.filter((question) => question.name.startsWith(`${name}.`));
    return {
      name,
      kind: Object.keys(KINDS).find((kind) => KINDS[kind].includes(name)) ?? 'incident',
      provable: first.some(({ provable }) => provable),
      pid: Number(first.find((question) => question.name.endsWith('.pid'))?.target),
      // A name may be borne by several in turn.
      targets: members.filter(({ name }) => !name.endsWith('.name')).map(({ target }) => target),
    };
  });
}
