import { firstDefined } from '../../model/collections.ts';
import type { Subject } from '../../model/fact.ts';
import type { Manager } from '../../model/workload.ts';
import { guestOf } from './managers/qemu.ts';

const UNIT = /\.(service|scope|slice)$/;
const CONTAINER =
  /(?:^|[/:])(?:(?:docker|libpod|crio|cri-containerd|nerdctl)-)?([0-9a-f]{64})(?:\.scope)?(?:\/|$)/;
const POD = /pod([0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}|[0-9a-f]{32})/;
/** From Slurm 26.05 the folder is named by the job's SLUID, from which its number cannot be told. */
const SLURM_JOB = /(?:^|\/)(?:job_(?=\d)|(?<=slurmstepd\.scope\/))(\d+|s[0-9A-HJKMNP-TV-Z]{13})(?:\/|$)/;
/** slurmstepd itself runs in a step's folder `slurm`, and the job's processes in `user`. */
const SLURM_STEP = /\/step_(\w+)(?:\/(slurm)$|\/|$)/;
const LXC = /^\/lxc(?:\.payload)?[./]([^/]+)/;
const MANAGERS: [Manager, RegExp][] = [
  ['docker', /(?:^|[/:])docker[-/:][0-9a-f]{64}/],
  ['podman', /(?:^|\/)libpod-[0-9a-f]{64}/],
  ['nerdctl', /(?:^|[/:])nerdctl[-:][0-9a-f]{64}/],
  ['lxc', LXC],
];

/** Whether a process is a job's batch script, or was started by it without srun. */
export function isInBatchStep({ cgroup = '', job }: Subject): boolean {
  return job !== undefined && SLURM_STEP.exec(cgroup)?.[1] === 'batch';
}

/** Whether a job is named by its SLUID, and so may be any job that is known by its number. */
export function isSluid(job: string | undefined): boolean {
  return job?.startsWith('s') === true;
}

/** The login that a process belongs to, if only its unit says so. */
export function sessionOf({ session, unit = '' }: Subject): string | undefined {
  return session ?? /^session-(\w+)\.scope$/.exec(unit)?.[1];
}

/** The user in whose slice a cgroup lies. */
export function sliceOwnerOf({ cgroup = '' }: Subject): number | undefined {
  const uid = /^\/user\.slice\/user-(\d+)\.slice\//.exec(cgroup)?.[1];
  return uid === undefined ? undefined : Number(uid);
}

/** Adds the unit, container, pod and job that a subject's cgroup or unit name gives away. */
export function withGroups<Given extends Subject>(subject: Given): Given {
  const path = subject.cgroup ?? subject.unit;
  if (path === undefined) return subject;
  // A user's manager runs in a scope inside its own service.
  const parts = path.replace(/(?<=\.service)\/init\.scope$/, '').split('/');
  const [, step = '', isDaemon] = SLURM_STEP.exec(path) ?? [];
  const job = path.includes('slurm') && !isDaemon ? SLURM_JOB.exec(path)?.[1] : undefined;
  const derived: Subject = {
    unit: parts.findLast((part) => UNIT.test(part) && (!part.endsWith('.slice') || part === parts.at(-1))),
    container: CONTAINER.exec(path)?.[1],
    containerName: LXC.exec(path)?.[1],
    podUid: POD.exec(path)?.[1]?.replaceAll('_', '-'),
    job,
    jobStep: job && subject.pid !== undefined && /^\d/.test(step) ? `${job}.${step}` : undefined,
    manager: MANAGERS.find(([, sign]) => sign.test(path))?.[0],
  };
  return { ...subject, ...firstDefined<Subject>([subject, derived, guestOf(subject)]) };
}

/** Podman runs each health check as a unit named after the container, which fails whenever the check does. */
export function isHealthCheck(unit: string = ''): boolean {
  return /^[\da-f]{64}(?:-startup)?(?:-[\da-f]{1,16})?\.service$/.test(unit);
}
