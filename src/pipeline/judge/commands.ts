import { differ } from '../../model/collections.ts';
import type { Fact, Requester, Subject } from '../../model/fact.ts';
import { isAfter, within } from '../../model/nearness.ts';
import type { Stamp } from '../../model/record.ts';
import { DELAYS, WINDOWS } from '../../model/windows.ts';
import type { WindowName } from '../../model/windows.ts';
import { requestIn } from '../writers/managers/requests.ts';
import type { Request } from '../writers/managers/requests.ts';
import type { Case } from './case.ts';
import { isStart, ofKind } from './facts.ts';
import type { FactOf } from './facts.ts';
import type { Moment, Scene } from './scene.ts';

/** A command that asked a manager to end something, as sudo or the recorder saw it. */
export interface Command {
  request: Request;
  by: Requester;
  start: Stamp;
  /** Absent while it is not known to have finished. */
  end?: Stamp;
  fact: Fact;
}

const commands = new WeakMap<Scene, Command[]>();

/**
 * The commands that were running at a moment, and then those that had only just handed their request in.
 * Of each, the ones run through sudo come first.
 */
export function commandsAt(scene: Scene, { at, beside }: Moment): Command[] {
  const isOver = ({ end }: Command): number => Number(end !== undefined && isAfter(at, end));
  const fitting = allCommands(scene).filter(
    ({ start, end, fact, request }) =>
      at.time &&
      !request.isHarmless &&
      !isAfter(start, at) &&
      (end
        ? !isAfter(at, end, request.of === 'package' ? 0 : DELAYS.notice)
        : within(start, at, 0, WINDOWS.leadUp.before, false)) &&
      scene.boots.together(fact, beside),
  );
  return fitting.sort((a, b) => isOver(a) - isOver(b));
}

/** Those of the commands at a moment that can have been meant for this life. */
export function commandsFor({ scene, life, subject }: Case, moment: Moment): Command[] {
  const born = { time: subject.start ?? life.facts.find(isStart)?.at.time, order: 0 };
  return commandsAt(scene, moment).filter(
    ({ request, start, fact }) =>
      // A restart asks nothing of what it starts, nor a stop of the next to bear the name.
      (request.of === 'package' || !isAfter(born, start, DELAYS.start)) &&
      // A unit's ExecStop= is asked for by whoever stops the unit.
      !(
        fact.kind === 'ended' &&
        fact.subject.unit?.endsWith('.service') &&
        fact.subject.unit === subject.unit
      ),
  );
}

export function namesContainer(
  { of, targets, isPodmans }: Request,
  { container, containerName, service, pod, manager }: Subject,
): boolean {
  if (isPodmans && manager === 'docker') return false;
  if (of === 'service') return service !== undefined && (targets.length === 0 || targets.includes(service));
  // The name of a pod's container means nothing to its runtime.
  const name = pod === undefined ? containerName : undefined;
  return of === 'container' && targets.some((each) => each === name || container?.startsWith(each));
}

export function allCommands(scene: Scene): Command[] {
  const all = commands.get(scene) ?? commandsIn(scene);
  commands.set(scene, all);
  return all;
}

function commandsIn(scene: Scene): Command[] {
  const { users } = scene.host;
  const throughSudo = scene.all('sudo').flatMap((fact): Command[] => {
    const { user, command, at, records } = fact;
    const request = requestIn(command);
    const uid = fact.uid ?? Number(Object.keys(users).find((id) => users[id] === user));
    const by = {
      user,
      uid: Number.isNaN(uid) ? undefined : uid,
      command: `sudo ${command.replace(/^\S*\//, '')}`,
    };
    // Anyone can log such a line, in anyone's name.
    const isGenuine = !differ(users[records[0].authorUid ?? NaN], user);
    return request && at.time && isGenuine ? [{ request, by, start: at, end: endOf(fact, scene), fact }] : [];
  });
  // A command that failed was refused.
  const recorded = scene.all('ended').flatMap((fact): Command[] => {
    const { commandLine: command, start, loginUid, uid } = fact.subject;
    const request = fact.exitCode === 0 && command !== undefined && requestIn(command);
    if (!request || !start || fact.records[0].authorUid !== undefined) return [];
    return [
      {
        request,
        by: { uid: loginUid ?? uid, command },
        start: { time: start, order: 0 },
        end: fact.at,
        fact,
      },
    ];
  });
  return [...throughSudo, ...recorded];
}

/** Audit's record of a sudo command has no closing line, but sudo's own has, and sudo ends with its command. */
function endOf(sudo: FactOf<'sudo'>, scene: Scene): Stamp | undefined {
  if (sudo.finished ?? sudo.pid === undefined) return sudo.finished;
  const moment = { at: sudo.at, beside: sudo };
  return (
    scene.around('sudo', moment, 'near').find(({ pid, finished }) => pid === sudo.pid && finished)
      ?.finished ?? ofKind(scene.holderAt(sudo.pid, moment)?.facts ?? [], 'ended')[0]?.at
  );
}

/** The sudo commands that have the pid among their words. */
export function sudosNaming({ scene, moment, subject }: Case, window: WindowName): FactOf<'sudo'>[] {
  return scene.around('sudo', moment, window).filter(({ words }) => words.includes(String(subject.pid)));
}
