import { distinct, sole } from '../../model/collections.ts';
import type { Fact } from '../../model/fact.ts';
import { isAfter, within } from '../../model/nearness.ts';
import type { Stamp } from '../../model/record.ts';

import { requestIn } from './managers/requests.ts';

const ID = /^[\da-f]{4,64}$/;

/**
 * Docker logs no names, and forgets them with the container. What is left is a command that stopped a name
 * which no record knows, while just one container without a name ended.
 */
export function withNamesOfRemoved(facts: Fact[]): Fact[] {
  const ends = facts.filter((fact) => fact.kind === 'ended');
  const unnamed = ends.filter(
    ({ subject, at }) =>
      at.time && subject.container && subject.pid === undefined && !subject.containerName && !subject.podUid,
  );
  if (unnamed.length === 0) return facts;
  const names = new Map<string | undefined, string>();
  for (const { command, start, end } of facts.flatMap(commandOf)) {
    const request = requestIn(command);
    const name = request?.of === 'container' && !request.isHarmless ? sole(request.targets) : undefined;
    if (name === undefined || ID.test(name) || request?.isPodmans) continue;
    const endedMeanwhile = ({ at }: Fact): boolean => !isAfter(start, at) && within(at, end, 0, Infinity);
    if (ends.some((other) => other.subject.containerName === name && endedMeanwhile(other))) continue;
    const id = sole(distinct(unnamed.filter(endedMeanwhile).map(({ subject }) => subject.container)));
    if (id) names.set(id, name);
  }
  return facts.map((fact) => {
    const containerName = 'subject' in fact && fact.subject?.container && names.get(fact.subject.container);
    return containerName
      ? { ...fact, subject: { ...fact.subject, containerName, isNameInferred: true } }
      : fact;
  });
}

function commandOf(fact: Fact): { command: string; start: Stamp; end: Stamp }[] {
  if (fact.kind === 'sudo')
    return fact.finished ? [{ command: fact.command, start: fact.at, end: fact.finished }] : [];
  if (fact.kind !== 'ended' || fact.exitCode !== 0) return [];
  const { commandLine: command, start } = fact.subject;
  return command && start ? [{ command, start: { time: start, order: 0 }, end: fact.at }] : [];
}
