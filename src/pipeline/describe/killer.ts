import { differ, distinct, firstDefined } from '../../model/collections.ts';
import type { Actor, Detail, Fact, Login, Subject } from '../../model/fact.ts';
import { workloadName, workloadOf } from '../../model/workload.ts';
import type { Case } from '../judge/case.ts';
import type { Claim } from '../judge/claims/claim.ts';
import { isSelfSent } from '../judge/facts.ts';
import { ancestorsOf } from '../judge/lineage.ts';
import type { Moment, Scene } from '../judge/scene.ts';
import { joined, nameOf, userOf } from './names.ts';

/** The killer, with all that other records add about it. */
export interface KillerProfile {
  actor: Actor;
  /** Nearest first, up to one that a person knows. */
  ancestors: Subject[];
  login: Partial<Login>;
  /** The other processes that it signalled in the same breath. */
  alsoHit: Subject[];
  facts: Fact[];
}

export function profileOf(claim: Claim, { scene, subject }: Case): KillerProfile | undefined {
  const {
    killer,
    facts: [act],
  } = claim;
  if (!killer) return undefined;
  if (claim.cause !== 'peer-signal')
    return { actor: killer, ancestors: [], login: {}, alsoHit: [], facts: [] };
  const moment = { at: act.at, beside: act };
  // A user's own ledger can name any pid and login, so only that user's may lend it detail.
  const author = act.records[0].authorUid;
  const holder = (pid: number | undefined): Subject | undefined => {
    const found = scene.holderAt(pid, moment)?.subject;
    return differ(author, found?.uid) ? undefined : found;
  };
  const actor: Actor = firstDefined([killer, { ...holder(killer.pid), comm: undefined, tag: undefined }]);
  const line = ancestorsOf(actor, moment, scene);
  const isVouched = ({ uid }: Subject): boolean => author === undefined || author === uid;
  const ancestors: Subject[] = line.every(isVouched)
    ? line
    : line.slice(0, 1).map(({ pid }) => holder(pid) ?? actor.ancestors?.[0] ?? { pid });
  const [parent] = ancestors;
  const logins = loginFacts(actor.session, moment, scene).filter(
    ({ user }) => author === undefined || !differ(user, scene.host.users[author]),
  );
  const sudo = scene
    .around('sudo', moment, 'earlier')
    .findLast(({ pid }) => pid !== undefined && [actor.ppid, parent?.ppid, actor.pid].includes(pid));
  return {
    actor: {
      ...actor,
      unit: actor.unit ?? (actor.session === undefined ? ancestors.at(-1)?.unit : undefined),
    },
    ancestors: ancestors.map((each) => (sudo && sudo.pid === each.pid ? { ...each, comm: 'sudo' } : each)),
    login: firstDefined(logins),
    alsoHit: othersHit(claim, moment, scene).filter(({ pid }) => pid !== subject.pid),
    facts: distinct([sudo, logins.find(({ from }) => from)]),
  };
}

/** How the killer stands to its victim: "run from another login of ml". */
export function relationOf({ actor, login }: KillerProfile, { subject, scene }: Case): string | undefined {
  const loginUser = userOf(actor.loginUid, scene.host) ?? login.user;
  const user = userOf(actor.uid, scene.host);
  if (login.service === 'cron') return `run by a cron job of ${loginUser ?? user}`;
  if (actor.pid !== undefined && actor.pid === subject.ppid) return 'its own parent';
  if (differ(actor.loginUid, actor.uid)) return `run by ${loginUser} as ${user}`;
  if (actor.session !== undefined && actor.session === subject.session) return 'run from its own login';
  if (differ(actor.session, subject.session) && actor.uid === subject.uid)
    return `run from another login of ${user}`;
  const place = placeOf(actor);
  return joined(' ', (user ?? place) && 'run', user && `by ${user}`, place && `in ${place}`) || undefined;
}

/** The container, pod, job or unit of a killer that no login started. */
function placeOf(actor: Actor): string | undefined {
  const workload = workloadOf(actor);
  return workload ? workloadName(workload) : actor.session === undefined ? actor.unit : undefined;
}

export function killerDetails(profile: KillerProfile, { scene, subject }: Case): Detail[] {
  const { actor, ancestors, login, alsoHit } = profile;
  const place = placeOf(actor);
  const origin = joined(' ', login.service, login.from && `from ${login.from}`);
  const who = joined(
    ', ',
    actor.uid !== undefined && `user ${userOf(actor.uid, scene.host)}`,
    differ(actor.loginUid, actor.uid) && `logged in as ${userOf(actor.loginUid, scene.host)}`,
    actor.session && `login ${actor.session}${origin ? ` (${origin})` : ''}`,
    place && `in ${place}`,
    ...ancestors.map((ancestor) => `child of ${nameOf(ancestor)}`),
  );
  const hit = (other: Subject): string => {
    const ofKiller =
      other.session !== undefined && other.session === actor.session && actor.session !== subject.session;
    return `${nameOf(other)}${ofKiller ? ", of the killer's own login" : ''}`;
  };
  const shown = alsoHit.slice(0, 4).map(hit);
  return [
    {
      label: 'Killer',
      text: actor.pid === subject.pid ? '' : (actor.commandLine ?? actor.exe ?? nameOf(actor)),
    },
    { label: 'Run by', text: actor.pid === subject.pid ? '' : who },
    { label: 'SSH key', text: login.sshKey ?? '' },
    { label: 'Cron job', text: login.command ?? '' },
    {
      label: 'Also hit',
      text: joined(
        '; ',
        ...shown,
        alsoHit.length > shown.length && `and ${alsoHit.length - shown.length} more`,
      ),
    },
  ].filter(({ text }) => text);
}

/** The records of one login are tied by its session, or by the pid of the process that opened it. */
function loginFacts(session: string | undefined, moment: Moment, scene: Scene): Fact<Login>[] {
  const logins = scene.around('login', moment, 'earlier');
  const ofSession = logins.filter((login) => session !== undefined && login.session === session);
  const ofLeader = ofSession.flatMap((known) =>
    scene
      .around('login', { at: known.at, beside: known }, 'sameLogin')
      .filter(({ leaderPid }) => leaderPid !== undefined && leaderPid === known.leaderPid),
  );
  return distinct([...ofLeader, ...ofSession]).sort((a, b) => Number(!a.sshKey) - Number(!b.sshKey));
}

function othersHit({ killer, signal }: Claim, moment: Moment, scene: Scene): Subject[] {
  const signals = scene
    .around('signal', moment, 'near')
    .filter(
      (fact) =>
        fact.sender.pid === killer?.pid &&
        fact.signal === signal &&
        fact.result !== 'refused' &&
        !isSelfSent(fact),
    );
  const orders = scene
    .around('kill', moment, 'near')
    .filter(({ by, cause }) => cause === 'peer-signal' && by?.pid === killer?.pid);
  return distinct([...signals, ...orders].map((fact) => scene.processOf(fact))).map(({ subject }) => subject);
}
