import { differ } from '../../model/collections.ts';
import type { Subject } from '../../model/fact.ts';
import { groupKey } from '../../model/groups.ts';
import { isAfter } from '../../model/nearness.ts';
import { SHELLS } from '../../model/shell.ts';
import { isPasted, sourceOf } from '../../model/sources.ts';
import { NEAR_MS } from '../../model/windows.ts';
import { isHealthCheck } from '../writers/cgroup-path.ts';
import { caseOf } from './case.ts';
import type { Case } from './case.ts';
import type { Claim } from './claims/claim.ts';
import { firstDeathOf, printedOf } from './claims/first-rank.ts';
import { LAUNCHER } from './claims/relays.ts';
import { isLaunched } from './facts.ts';
import { judge } from './judge.ts';

/** Ctrl-C and a closed pipe, unless a process is known to have sent them. */
const EVERYDAY_SIGNALS = ['SIGINT', 'SIGPIPE'];

const HOLDS_A_LOGIN = /^(?:sshd.*|su|sudo|login)$/;
const FILLS_A_TERMINAL =
  /^(?:ssh.*|tmux.*|screen|less|more|pager|man|cat|tail|watch|sleep|[abh]?top|n?vim?(?:\..*)?|nano|emacs|journalctl)$/;

/** Whether a death is worth telling anyone about unasked. */
export function isAbnormal(theCase: Case, claim: Claim | undefined): boolean {
  const { ending, subject, life, partner, scene, moment } = theCase;
  // A host's sweep reports no other deaths.
  if (life.facts.some((fact) => sourceOf(fact).concludes)) return true;
  if (isBookkeeping(theCase) || isDismissedHelper(theCase, claim)) return false;
  if (claim?.routine) return isThrownOut(theCase, claim);
  if (isUntouched(theCase, claim) || wentWithRoutineEnd(theCase, claim)) return false;
  // Whoever hands over a job's output is asking about its end. The ranks that followed are told with the first.
  if (printedOf(theCase))
    return !firstDeathOf(theCase) && (ending?.exitCode !== 0 || claim?.cause === 'supervisor');
  const signal = ending?.signal ?? claim?.signal ?? '';
  if (claim && claim.cause !== 'self-exit' && claim.cause !== 'kernel-signal') return true;
  if (ending?.vanished) return true;
  // A service has no pipeline to be cut short, so there a broken pipe is a failure.
  const isService = (life.group ? life : partner?.life)?.subject.unit?.endsWith('.service') === true;
  if (EVERYDAY_SIGNALS.includes(signal)) return signal === 'SIGPIPE' && isService;
  const isJob = isStartedInLogin(subject) && !FILLS_A_TERMINAL.test(subject.comm ?? '');
  if (signal === 'SIGHUP' && subject.tag === undefined && !isJob)
    return !scene.around('login', moment, 'near').some(({ loggedOut }) => loggedOut);
  if (signal || claim?.cause === 'kernel-signal' || ending?.possibleSignal) return true;
  const isLookedAfter =
    life.group !== undefined || partner !== undefined || subject.tag !== undefined || isLaunched(life);
  const hasFailed =
    ending?.exitCode === undefined
      ? theCase.clues.some(
          ({ fact }) =>
            (fact.kind === 'unit' && fact.step === 'failed') || (fact.kind === 'ended' && fact.failed),
        )
      : ending.exitCode !== 0;
  return hasFailed && (isLookedAfter || ending?.facts.slice(0, 1).some(isPasted) === true);
}

/** A logout is routine. It is not when someone else orders it, and a job goes with the login. */
function isThrownOut({ subject, ending, scene }: Case, { cause, requester }: Claim): boolean {
  const { uid } = subject;
  const isOthers = differ(requester?.uid, uid) || differ(requester?.user, scene.host.users[uid ?? NaN]);
  return cause === 'supervisor' && isOthers && isStartedInLogin(subject) && ending?.signal !== undefined;
}

/** Somebody started it in a login, and it is not what makes up the login. */
function isStartedInLogin({ cgroup = '', comm = '' }: Subject): boolean {
  return cgroup.startsWith('/user.slice/') && !SHELLS.includes(comm) && !HOLDS_A_LOGIN.test(comm);
}

/** It finished its work while its group was being stopped, as a unit's ExecStop= does. */
function isUntouched({ ending, life, partner }: Case, claim: Claim | undefined): boolean {
  return (
    ending?.exitCode === 0 && claim?.basis === 'group' && claim.doubt !== undefined && !life.group && !partner
  );
}

/** The kernel kills what is left in a container whose main process ends, however orderly that was. */
function wentWithRoutineEnd(
  { subject, ending, life, partner, scene, moment }: Case,
  claim: Claim | undefined,
): boolean {
  const isLeftover = !claim || claim.cause === 'kernel-signal';
  if (!isLeftover || ending?.signal !== 'SIGKILL' || !subject.container || life.group || partner)
    return false;
  return scene
    .runsEndedAround(moment)
    .filter((run) => groupKey(run.subject, 'container') === groupKey(subject, 'container'))
    .map((run) => caseOf(run, scene))
    .some((run) => (claim ? !isAbnormal(run, judge(run).claim) : judge(run).claim?.routine));
}

/** Daemons end their own helpers all day: systemd's "(sd-…)" children, sshd's, an idle worker that exits cleanly. */
function isDismissedHelper({ subject, ending, moment }: Case, claim: Claim | undefined): boolean {
  if (claim?.act?.kind !== 'signal' || claim.act.sender.pid !== subject.ppid) return false;
  const { comm = '' } = subject;
  const isSshd = comm.startsWith('sshd') && claim.signal === 'SIGTERM';
  // systemd and Podman fork to try something out in a namespace, and kill the fork at once.
  const isTrial =
    claim.cause === 'supervisor' &&
    !claim.trigger &&
    claim.act.sender.comm === comm &&
    subject.start !== undefined &&
    !isAfter(moment.at, { time: subject.start, order: 0 }, NEAR_MS);
  const wasIdle =
    claim.cause === 'supervisor' && ending?.exitCode === 0 && claim.trigger?.kind !== 'watchdog';
  return comm.startsWith('(sd-') || isSshd || isTrial || wasIdle;
}

/** No news: a failed health check, systemd's PAM keeper at logout, journald writing its boot's last line, our launcher repeating its job's signal. */
function isBookkeeping({ subject, scene, ending, moment }: Case): boolean {
  if (isHealthCheck(subject.unit) && ending?.signal === undefined) return true;
  if (subject.comm === '(sd-pam)' || (subject.unit === 'systemd-journald.service' && !ending)) return true;
  return (
    subject.comm === LAUNCHER &&
    scene.deadAround(moment, 'leadUp').some((life) => life.subject.ppid === subject.pid)
  );
}
