import { differ, distinct, firstDefined } from '../../../model/collections.ts';
import type { Requester } from '../../../model/fact.ts';
import { isAfter } from '../../../model/nearness.ts';
import { TARGETS } from '../../../model/targets.ts';
import { isFaultSignal } from '../../../model/signals.ts';
import { MANAGERS } from '../../../model/workload.ts';
import { sessionOf } from '../../writers/cgroup-path.ts';
import type { Request } from '../../writers/managers/requests.ts';
import { killersNamed } from '../../writers/vocabulary.ts';
import type { Case } from '../case.ts';
import { commandsFor, namesContainer } from '../commands.ts';
import type { Command } from '../commands.ts';
import { ofKind } from '../facts.ts';
import type { Claim } from './claim.ts';
import { wasSeenUnsignalled } from './kills.ts';

/** Any other trigger says why by itself, whatever somebody happened to be running. */
export function isAskedFor({ cause, trigger }: Claim): boolean {
  return (
    cause === 'supervisor' &&
    ['request', 'stop-timeout', 'leftover', 'node-failure'].includes(trigger?.kind ?? 'request')
  );
}

/** Docker logs neither `docker kill` nor an orderly stop, so the command itself may be all there is. */
export function claimsFromCommands(theCase: Case): Claim[] {
  const { moment, subject, ending, life, partner } = theCase;
  if (!ending || !subject.container || !(life.group ?? partner)) return [];
  const signal = ending.signal ?? ending.possibleSignal;
  if (isFaultSignal(signal) || wasSeenUnsignalled(theCase)) return [];
  const command = commandsFor(theCase, moment).find(({ request }) => namesContainer(request, subject));
  if (!command) return [];
  const [runtime, comm] = subject.pod
    ? ['containerd', 'containerd']
    : [MANAGERS[subject.manager ?? 'docker'].name, subject.manager === 'podman' ? 'podman' : 'dockerd'];
  return [
    {
      cause: 'supervisor',
      reason: `${runtime} had been asked to stop it`,
      doubt: 'that this request was what ended it',
      facts: [command.fact],
      basis: 'status',
      killer: { comm },
      signal: signal === 'SIGKILL' ? signal : undefined,
      routine: signal !== 'SIGKILL' && !command.request.isForced,
    },
  ];
}

/** Adds who asked the supervisor. Few managers log that, but the command that asked was running just then. */
export function withRequester(claim: Claim, theCase: Case): Claim {
  if (!isAskedFor(claim)) return claim;
  const { scene, subject, moment } = theCase;

  const acts = claim.facts.filter(({ kind }) => kind !== 'ended');
  const logged: Requester = firstDefined(ofKind(acts, 'kill').map(({ requester }) => requester));
  const running = distinct(
    [...acts.map((act) => ({ at: act.at, beside: act })), moment].flatMap((each) =>
      commandsFor(theCase, each),
    ),
  ).filter(({ by }) => logged.uid === 0 || !differ(by.uid, logged.uid));
  const named =
    running.find(({ request }) => namesVictim(request, claim, theCase)) ??
    running.find((each) => namesUnit(each, claim, theCase));
  const isByUnit =
    claim.killer?.comm === 'systemd' || running.some((each) => namesUnit(each, claim, theCase));
  // A package's scripts run systemctl themselves.
  const upgrade = running.find(
    ({ request, by }) =>
      request.of === 'package' && isByUnit && named?.fact.kind !== 'sudo' && !differ(by.uid, named?.by.uid),
  );
  const command: Command | undefined = upgrade ?? named;
  const known: Requester = { ...firstDefined([command?.by, logged]), ...(upgrade && { isUpgrade: true }) };
  const user = known.user ?? scene.host.users[known.uid ?? NaN];
  if ((user ?? known.uid) === undefined) return claim;
  // The manager's own mark and a command that names it are two records of one act.
  const isConfirmed =
    named?.request.targets.length &&
    !subject.isNameInferred &&
    claim.act?.kind === 'kill' &&
    claim.doubt === claim.act.inference;
  return {
    ...claim,
    doubt: isConfirmed ? undefined : claim.doubt,
    requester: { ...known, user },
    facts: [claim.facts[0], ...distinct([...claim.facts.slice(1), command?.fact])],
    routine: claim.routine && !named?.request.isForced,
  };
}

function namesVictim(request: Request, claim: Claim, { subject, scene, moment }: Case): boolean {
  const { of, targets } = request;
  const names = (...own: (string | number | undefined)[]): boolean =>
    targets.some((target) => own.some((each) => each !== undefined && String(each) === target));
  const { job, jobStep, arrayTask, program, uid } = subject;
  if (of === 'node' || claim.trigger?.kind === 'node-failure')
    return of === 'node' && claim.trigger?.kind === 'node-failure' && names(subject.nodes, scene.host.name);
  if (of === 'job')
    return (
      (job ?? jobStep) !== undefined &&
      (targets.length === 0 ||
        names(job, jobStep, jobStep?.split('.')[0], arrayTask, arrayTask?.split('_')[0]))
    );
  if (of === 'program')
    return (
      program !== undefined &&
      (targets.length === 0 || targets.some((each) => each.split(':').includes(program)))
    );
  if (of !== 'login') return namesContainer(request, subject);
  const session = sessionOf(subject);
  const login = scene
    .around('login', moment, 'earlier')
    .find((each) => each.session === session && each.user);
  return (
    claim.killer?.comm === 'systemd' &&
    names(uid, scene.host.users[uid ?? NaN], session, session && login?.user)
  );
}

/** Its own unit; or that of the manager that ended it, docker.service for dockerd, while that was being stopped. */
function namesUnit(
  { request: { of, targets }, end }: Command,
  { facts }: Claim,
  { subject, moment }: Case,
): boolean {
  const own = distinct([subject.unit, ...ofKind(facts, 'unit').map((step) => step.subject.unit)]);
  const managers =
    end && isAfter(moment.at, end) ? [] : distinct(ofKind(facts, 'kill').map(({ by }) => by?.comm));
  const units = [
    ...own,
    ...managers.flatMap((name) => [`${name}.service`, `${name.replace(/d$/, '')}.service`]),
  ];
  const isNamed = (target: string): boolean =>
    units.some((unit) => TARGETS.unit.groups?.unit?.(unit, target)) ||
    (subject.unit === undefined &&
      managers.flatMap(killersNamed).some((killer) => killer.units?.test(target)));
  return of === 'unit' && targets.some(isNamed);
}
