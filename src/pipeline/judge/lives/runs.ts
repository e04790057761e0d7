import { firstDefined } from '../../../model/collections.ts';
import type { Subject } from '../../../model/fact.ts';
import type { GroupField } from '../../../model/groups.ts';
import type { Life, LifeFact } from '../../../model/life.ts';
import { FIRST_USER_UID, UNSET_ID } from '../../../model/linux.ts';
import { isAfter, within } from '../../../model/nearness.ts';
import type { LogRecord } from '../../../model/record.ts';
import { sourceOf } from '../../../model/sources.ts';
import { DELAYS } from '../../../model/windows.ts';
import type { Boots } from '../boots.ts';
import { isFinalStep, isStart, ofKind, showsDeath } from '../facts.ts';
import { segment, separateBy } from './segment.ts';

/** Cuts the facts that name one group into its runs. */
export function groupRuns(field: GroupField, facts: LifeFact[], boots: Boots): Life[] {
  return separateBy(facts, (fact) => fact.records[0].host)
    .flatMap((ofHost) => (field === 'unit' ? separateBy(ofHost, managerOf) : [ofHost]))
    .flatMap((ofHost) =>
      field === 'container' ? [ofHost] : separateBy(ofHost, ({ subject }) => subject.namespace),
    )
    .flatMap((ofHost) =>
      field === 'containerName' ? separateBy(ofHost, ({ subject }) => subject.pod) : [ofHost],
    )
    .flatMap((ofOwner) => segment(ofOwner, (fact, current) => startsAnew(fact, current, boots)))
    .flatMap((ofRun) => runOf(field, withoutStrangers(ofRun)));
}

/** Any user can log under a manager's name. Beside the system's own records, that counts only for the run's owner. */
function withoutStrangers(facts: LifeFact[]): LifeFact[] {
  const vouched = facts.filter(({ records }) => !isByPerson(records[0]));
  const owners = new Set(vouched.map(({ subject }) => subject.uid));
  if (!vouched.some(({ subject }) => subject.pid === undefined)) return facts;
  return facts.filter(
    ({ records: [record], subject }) =>
      !isByPerson(record) || subject.pid !== undefined || owners.has(record.authorUid),
  );
}

/** Some services, such as Slurm's controller, run under an account with a high number. */
function isByPerson({ authorUid = 0, fields = {} }: LogRecord): boolean {
  const isService =
    fields._SYSTEMD_CGROUP?.startsWith('/system.slice/') && (fields._AUDIT_LOGINUID ?? UNSET_ID) === UNSET_ID;
  return authorUid >= FIRST_USER_UID && !isService;
}

/** Each user's manager has its own unit names. */
function managerOf({ subject, records: [record] }: LifeFact): number | undefined {
  if (record.writer === 'systemd' && sourceOf(record).vouchesForWriters) return record.authorUid ?? 0;
  if (!subject.cgroup) return undefined;
  if (subject.unit?.startsWith('user@')) return 0;
  const manager = subject.cgroup
    .split('/')
    .slice(0, -1)
    .find((part) => part.startsWith('user@'));
  return manager ? parseInt(manager.slice('user@'.length)) : 0;
}

function startsAnew(fact: LifeFact, current: readonly LifeFact[], boots: Boots): boolean {
  const previous = current.at(-1) ?? fact;
  if (!boots.together(fact, previous)) return true;
  const whole = current.filter(({ subject }) => subject.pid === undefined);
  const death = whole.findLast((other) => showsDeath(other) && !(other.kind === 'ended' && other.control));
  if (fact.kind === 'unit' && isStart(fact))
    return whole.some((other) => !isStart(other) || isAfter(fact.at, other.at, DELAYS.teardown));
  if (!death)
    return whole.length === 0 && previous.kind === 'kill' && isAfter(fact.at, previous.at, DELAYS.teardown);
  if (isStart(fact)) return !isLateStart(fact, whole, death);
  if (endsAgain(fact, whole)) return true;
  // A job's tasks may outlast its script by the whole of KillWait.
  if (fact.subject.job !== undefined) return isAfter(fact.at, death.at, DELAYS.teardown);
  const tearingDown =
    !whole.some(isFinalStep) &&
    (fact.kind === 'unit' || (fact.kind === 'kill' && fact.cause === 'supervisor'));
  return isAfter(fact.at, death.at, tearingDown ? DELAYS.teardown : DELAYS.notice);
}

/** A container may be gone, with its scope, before its runtime has logged that it started it. */
function isLateStart(start: LifeFact, whole: readonly LifeFact[], death: LifeFact): boolean {
  return (
    start.subject.container !== undefined &&
    whole.some(isStart) &&
    whole.every(({ kind }) => kind === 'unit' || kind === 'kill') &&
    !isAfter(start.at, death.at, DELAYS.notice)
  );
}

function endsAgain(fact: LifeFact, whole: readonly LifeFact[]): boolean {
  if (fact.kind !== 'ended' || fact.control || fact.subject.pid !== undefined) return false;
  return ofKind(whole, 'ended').some(
    (end) =>
      !end.control &&
      end.observer === fact.observer &&
      // A manager may report one end in two of its logs.
      (isOfSameLog(end.records[0], fact.records[0]) || isAfter(fact.at, end.at, DELAYS.notice)) &&
      !(end.records[0].text === fact.records[0].text && within(end.at, fact.at, 0, 0)),
  );
}

function isOfSameLog(a: LogRecord, b: LogRecord): boolean {
  return a.source === b.source && a.writer === b.writer;
}

function runOf(field: GroupField, all: LifeFact[]): Life[] {
  const [first] = all;
  if (!first) return [];
  const facts = all.filter(({ subject }) => subject.pid === undefined);
  const memberFacts = all.filter(({ subject }) => subject.pid !== undefined);
  const subject: Subject = firstDefined([
    ...facts.map((fact) => fact.subject),
    { [field]: first.subject[field], uid: facts[0]?.records[0].authorUid },
  ]);
  return [{ group: field, subject, facts, memberFacts, first: facts[0] ?? first }];
}
