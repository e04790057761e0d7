// Which deaths are one incident. None of this moves a verdict.
import { distinct, firstDefined, groupBy } from '../../model/collections.ts';
import { GROUP_NAMES, groupKey } from '../../model/groups.ts';
import type { Life } from '../../model/life.ts';
import { compareStamps, isAfter, within } from '../../model/nearness.ts';
import { SHELLS } from '../../model/shell.ts';
import { DELAYS, NEAR_MS } from '../../model/windows.ts';
import type { Case } from './case.ts';
import type { Claim } from './claims/claim.ts';
import { isStart, ofKind } from './facts.ts';
import { judge } from './judge.ts';
import { wrappedVictim } from './wrappers.ts';

/** How well a death can stand for an incident, best first. Only the first sort needs no other to explain it. */
const ROLES = ['own cause', 'end of a run', 'explained', 'unexplained', 'echo'] as const;
type Role = (typeof ROLES)[number];
const OWN_CAUSES = ['kernel-oom', 'oomd', 'peer-signal', 'crash'];

interface Member {
  theCase: Case;
  claim?: Claim;
  role: Role;
  ties: Tie[];
}

/** Deaths that share a key may be one incident. */
interface Tie {
  key: unknown;
  /** Whether this death goes with a better one that has the key. Without it, the key is only for others. */
  joins?: (other: Member) => boolean;
}

/** For each death, the first of its incident. */
export function firstDeaths(cases: readonly Case[]): Map<Case, Case> {
  const members = cases
    .map(memberOf)
    .sort(
      (a, b) =>
        ROLES.indexOf(a.role) - ROLES.indexOf(b.role) ||
        Number(isPlumbing(a.theCase)) - Number(isPlumbing(b.theCase)) ||
        compareStamps(a.theCase.moment.at, b.theCase.moment.at),
    );
  const firsts = new Map<Case, Case>();
  const holders = groupBy(
    members.flatMap((member) => member.ties.map(({ key }) => ({ key, member }))),
    ({ key }) => key,
  );
  // Each joins one better death and no more, so two deaths with causes of their own never merge through a third.
  for (const { theCase, ties } of members) {
    const { boots } = theCase.scene;
    let leader: Member | undefined;
    for (const { key, joins } of ties) {
      if (leader ?? !joins) continue;
      const fitting = (holders.get(key) ?? [])
        .map(({ member }) => member)
        .filter(({ theCase: other }) => firsts.has(other) && !isRerun(theCase, other))
        .filter(
          (other) => joins(other) && boots.together(theCase.moment.beside, other.theCase.moment.beside),
        );
      const best = fitting.filter(({ role }) => role === fitting[0]?.role);
      leader =
        best.findLast((other) => compareStamps(other.theCase.moment.at, theCase.moment.at) <= 0) ?? best[0];
    }
    firsts.set(theCase, (leader && firsts.get(leader.theCase)) ?? theCase);
  }
  return firsts;
}

export function endsRun(theCase: Case): boolean {
  return runOf(theCase) !== undefined;
}

function runOf({ life, partner }: Case): Life | undefined {
  return life.group ? life : partner?.life;
}

/** The end of one run does not follow from that of another run of the same thing. */
function isRerun(one: Case, other: Case): boolean {
  const [a, b] = [runOf(one), runOf(other)];
  return !!a?.group && a !== b && a.group === b?.group && a.subject[a.group] === b.subject[a.group];
}

function memberOf(theCase: Case): Member {
  const { claim } = judge(theCase);
  const wrapped = wrappedVictim(theCase);
  const role = roleOf(theCase, claim, wrapped !== undefined);
  const ends = [claim?.after?.ending, wrapped?.ending].flatMap((ending) => ending?.facts ?? []);
  return {
    theCase,
    claim,
    role,
    ties: [
      ...ends.map((key) => ({ key, joins: () => true })),
      ...(theCase.ending?.facts ?? []).map((key) => ({ key })),
      ...byAct(theCase, claim),
      ...byKinship(theCase, claim, role),
    ],
  };
}

function roleOf(theCase: Case, claim: Claim | undefined, isWrapper: boolean): Role {
  const { pid, unit } = theCase.subject;
  if (isWrapper || claim?.after || (pid !== undefined && claim?.killer?.pid === pid)) return 'echo';
  // Under OOMPolicy, the rest of a unit has the cause of the process that the kernel chose.
  const isBystander = ofKind(claim?.facts ?? [], 'kill').some(
    ({ cause, subject }) => cause === claim?.cause && subject.pid !== undefined && subject.pid !== pid,
  );
  // A service's own stop command, such as pg_ctl, only carries out what was decided elsewhere.
  const isWoundDown =
    claim?.cause === 'peer-signal' &&
    endsRun(theCase) &&
    (theCase.ending?.exitCode === 0 || (unit !== undefined && claim.killer?.unit === unit));
  if (claim && OWN_CAUSES.includes(claim.cause) && !isBystander && !isWoundDown) return 'own cause';
  return endsRun(theCase) ? 'end of a run' : claim ? 'explained' : 'unexplained';
}

/** A shell or a pod's sandbox is never what its owner misses, and a run says less than its process. */
function isPlumbing({ subject: { pid, comm = '', sandbox, container } }: Case): boolean {
  return pid === undefined || SHELLS.includes(comm) || (sandbox !== undefined && sandbox === container);
}

/** One record, one command, one shortage or one reboot ended them all. */
function byAct(theCase: Case, claim: Claim | undefined): Tie[] {
  if (!claim) return [];
  const kills = ofKind(claim.facts, 'kill');
  const isNear = (other: Member): boolean => isWithin(theCase, other, NEAR_MS);
  const limits = distinct(kills.map(({ memory }) => (memory?.groupKill ? memory.limitCgroup : undefined)));
  const sender = claim.cause === 'peer-signal' ? claim.killer?.pid : undefined;
  return [
    ...kills.map((key) => ({ key, joins: () => true })),
    ...(claim.cause === 'host-down' ? [{ key: claim.cause, joins: () => true }] : []),
    ...(sender === undefined ? [] : [{ key: `sender ${sender}`, joins: isNear }]),
    ...distinct(kills.map(({ memory }) => memory?.limitCgroup)).map((cgroup) => ({
      key: `limit ${cgroup}`,
      // One allocation after another may each cost a process. A second later, it is a new shortage.
      joins: (other: Member) => isWithin(theCase, other, limits.length > 0 ? NEAR_MS : DELAYS.start),
    })),
  ];
}

/** What has no cause of its own goes with a death in its container, pod, job, unit or family. */
function byKinship(theCase: Case, claim: Claim | undefined, role: Role): Tie[] {
  const subject = firstDefined([theCase.subject, theCase.partner?.life.subject]);
  const { pid, ppid, unit, uid } = subject;
  const isStopped = claim?.cause === 'supervisor';
  const kind = claim?.trigger?.kind;
  const isDecision = isStopped && kind !== undefined && !['leftover', 'sibling'].includes(kind);
  const isSameStop = (other: Member, ms: number): boolean =>
    isStopped && other.claim?.cause === 'supervisor' && isWithin(theCase, other, ms);
  // A manager that waits for a failed unit's remains to go is still acting on that failure.
  const isAftermath = (other: Member): boolean =>
    (!isDecision || (kind === 'stop-timeout' && !claim.requester)) &&
    within(
      other.theCase.moment.at,
      theCase.moment.at,
      NEAR_MS,
      kind === 'leftover' ? DELAYS.sibling : DELAYS.notice,
    );
  const inWorkload = (other: Member): boolean => isAftermath(other) || isSameStop(other, DELAYS.teardown);
  // A unit such as cron.service holds processes that have nothing to do with each other.
  const inUnit = (other: Member): boolean =>
    (isAftermath(other) &&
      !beganAfter(runOf(theCase), other) &&
      (isStopped || [theCase, other.theCase].some((each) => runOf(each)?.group === 'unit'))) ||
    isSameStop(other, NEAR_MS);
  const isFamily = (other: Member): boolean => !isDecision && isWithin(theCase, other, NEAR_MS);
  const workloads = GROUP_NAMES.filter((field) => field !== 'unit' && field !== 'cgroup').map((field) =>
    // A container's name is unique only within its pod.
    field === 'containerName' && (subject.pod ?? subject.podUid)
      ? undefined
      : named(field, groupKey(subject, field)),
  );
  const ties: [key: string | undefined, joins: Tie['joins']][] = [
    ...workloads.map((key): [typeof key, typeof inWorkload] => [key, inWorkload]),
    [named('launch', subject.launchedPid ?? (subject.tag && pid)), isAftermath],
    // A manager's unit holds all of its jobs or programs.
    [workloads.some(Boolean) ? undefined : named('unit', unit), inUnit],
    [named('family', pid), (other) => other.theCase.subject.ppid === pid && isFamily(other)],
    [
      named('family', ppid === 1 ? undefined : ppid),
      (other) => other.theCase.subject.pid === ppid && isFamily(other),
    ],
    [
      named('logins', subject.cgroup?.startsWith('/user.slice/') ? uid : undefined),
      (other) => isSameStop(other, NEAR_MS),
    ],
  ];
  return ties.flatMap(([key, joins]) =>
    key ? { key, joins: role === 'own cause' ? undefined : joins } : [],
  );
}

function beganAfter(run: Life | undefined, { theCase }: Member): boolean {
  const start = run?.facts.find(isStart);
  return start !== undefined && isAfter(start.at, theCase.moment.at);
}

function named(noun: string, name: string | number | undefined): string | undefined {
  return name === undefined ? undefined : `${noun} ${name}`;
}

function isWithin({ moment }: Case, other: Member, ms: number): boolean {
  return within(other.theCase.moment.at, moment.at, ms, ms);
}
