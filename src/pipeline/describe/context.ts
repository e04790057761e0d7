import type { Detail, Fact, Note } from '../../model/fact.ts';
import { isAfter } from '../../model/nearness.ts';
import { sourceOf } from '../../model/sources.ts';
import { NEAR_MS } from '../../model/windows.ts';
import type { Case } from '../judge/case.ts';
import type { Claim } from '../judge/claims/claim.ts';
import { deliveredSignals } from '../judge/claims/signals.ts';
import { sudosNaming } from '../judge/commands.ts';
import { cluesOfKind } from '../judge/ending.ts';
import { isSelfSent, ofKind } from '../judge/facts.ts';
import { wrappedVictim } from '../judge/wrappers.ts';
import { sessionOf } from '../writers/cgroup-path.ts';
import type { CitedDetail } from './details.ts';
import { nameOf, userOf } from './names.ts';

const LAST_LINES = 3;
const NOTE_LABELS: Partial<Record<Note['topic'], string>> = {
  gpu: 'GPU',
  disk: 'Disk',
  'app-memory': 'Not OOM',
};

/** What happened around the death. None of it moves a verdict. */
export function contextOf(theCase: Case, claim: Claim | undefined): CitedDetail[] {
  const { scene, moment, ending } = theCase;
  const child = wrappedVictim(theCase);
  const sudo = sudosNaming(theCase, 'leadUp').at(-1);
  const refused = cluesOfKind(theCase.clues, 'signal').findLast(
    ({ fact }) => fact.result === 'refused',
  )?.fact;
  const survived = deliveredSignals(theCase).findLast(
    ({ fact }) => claim && !isSelfSent(fact) && !claim.facts.includes(fact) && !isAfter(fact.at, moment.at),
  )?.fact;
  const unknown = scene.around('note', moment, 'near').find(({ topic }) => topic === 'unknown-kill');
  const remark = ofKind(theCase.life.facts, 'seen').findLast(({ remark }) => remark);
  const cite = (label: string, fact: Fact | undefined, text: string): CitedDetail[] =>
    fact ? [{ label, text, facts: [fact] }] : [];
  return [
    ...cite(
      'Child',
      child?.moment.beside,
      `its code passes on the ${child?.ending?.signal} that ended ${nameOf(child?.subject ?? {})}`,
    ),
    ...cite(
      'Sudo',
      claim?.cause === 'peer-signal' ? undefined : sudo,
      `${sudo?.user ?? userOf(sudo?.uid, scene.host)} ran: sudo ${sudo?.command}`,
    ),
    ...cite(
      'Refused',
      refused,
      `${nameOf(refused?.sender ?? {})} was not allowed to send it ${refused?.signal}`,
    ),
    ...cite('Also sent', survived, `${survived?.signal}, by ${nameOf(survived?.sender ?? {})}`),
    ...cite(
      'Unknown',
      claim && claim.doubt === undefined ? undefined : unknown,
      `this reads like a kill, in no known wording: ${unknown?.records[0].text}`,
    ),
    ...cite('Last seen', ending || claim ? undefined : remark, remark?.remark ?? ''),
    ...troubleNearby(theCase),
    ...lastOutput(theCase),
  ];
}

function troubleNearby({ scene, moment, subject }: Case): CitedDetail[] {
  const isOwn = ({ records: [record] }: Fact): boolean =>
    !sourceOf(record).vouchesForWriters || record.writer === 'kernel' || record.writerPid === subject.pid;
  const inJobLog = scene.all('note').filter((note) => sourceOf(note).trust === 'context');
  const notes = [...scene.around('note', moment, 'leadUp').filter(isOwn), ...inJobLog];
  return Object.entries(NOTE_LABELS).flatMap(([topic, label]) => {
    const note = notes.findLast((each) => each.topic === topic);
    return note ? { label, text: note.meaning ?? note.records[0].text, facts: [note] } : [];
  });
}

function lastOutput({ scene, life, partner, moment }: Case): Detail[] {
  const jobLog = scene
    .all('note')
    .filter(
      ({ topic, subject, at }) =>
        topic === 'output' &&
        (!subject || (subject.container === life.subject.container && !isAfter(at, moment.at))),
    );
  // What else wrote in a login's scope is sshd, and no part of the job.
  const isLogin = sessionOf({ unit: partner?.life.subject.unit }) !== undefined;
  const logged = ofKind(
    [...life.facts, ...life.memberFacts, ...(life.group || isLogin ? [] : (partner?.life.memberFacts ?? []))],
    'seen',
  )
    .filter(
      ({ at, records, subject }) =>
        sourceOf(records[0]).vouchesForWriters &&
        records[0].writerPid === subject.pid &&
        !isAfter(at, moment.at, NEAR_MS),
    )
    .sort((a, b) => a.at.order - b.at.order);
  // One line may give several facts.
  const byRecord = new Map<unknown, Fact>(logged.map((fact) => [fact.records[0], fact]));
  const lines = (jobLog.length > 0 ? jobLog : [...byRecord.values()]).slice(-LAST_LINES);
  return lines.map((line) => ({
    label: 'Output',
    text: ('meaning' in line && line.meaning) || line.records[0].text,
  }));
}
