import { distinct } from '../../../../model/collections.ts';
import type { Detail, Ended, Fact, Kill, LastWords, Printed } from '../../../../model/fact.ts';
import { elapsed } from '../../../../model/nearness.ts';
import type { LogRecord, Stamp } from '../../../../model/record.ts';
import { passedOnSignal } from '../../../../model/signals.ts';
import type { WaitStatus } from '../../../../model/signals.ts';
import { hasUnknownYear } from '../../../../model/time.ts';
import { SHELL } from '../../managers/shell.ts';
import { NOTICE_MS } from '../../managers/statements.ts';
import { escapeRegExp } from '../../phrases.ts';
import { hasStatus, signalBehind } from '../notice.ts';
import type { Act, Told } from '../notice.ts';
import {
  actOf,
  hasTellingWords,
  isOnlyWrapped,
  isUnconfirmed,
  isUnobserved,
  speakerOf,
  statusOf,
} from './death.ts';
import type { Death } from './death.ts';
import { commonSubject, groupOf, victimOf, withName } from './naming.ts';
import { commonStamp } from './other-logs.ts';
import type { Account, OtherLogs, Sought } from './other-logs.ts';
import { earliestOf } from './transcript.ts';
import type { Transcript } from './transcript.ts';

const MOST_RECORDS = 8;
const UNREPORTED = 'that it ended on this error: the output stops there, and no line reports an end';

export type DeathFact = Fact<Ended | Kill> & { printed: Printed };

/** The facts of one death. None if it is only an error that the program outlived, or the echo of another log's death. */
export function factsOf(death: Death, transcript: Transcript, others: OtherLogs): DeathFact[] {
  const sought = soughtOf(death, transcript);
  const found = others.accountOf(sought);
  const isDoubtful = isUnconfirmed(death) && !(found && confirmsError(found));
  const account = isDoubtful ? undefined : found;
  const speaker = speakerOf(death);
  const maySurvive = isDoubtful && death.told.every(({ outlook }) => outlook === 'survives');
  if (isDoubtful && (!transcript.isLastWord(death.last) || (maySurvive && !speaker?.words.memory))) return [];
  if (!account && isVague(death) && others.hasDeathBeside(sought)) return [];

  const subject = account ? commonSubject(sought.subject, account.subject) : withName(sought.subject, death);
  const keepsStamp =
    !account || (sought.subject.pid !== undefined && isDated(sought.at) && elapsed(sought.at, account.at));
  // A wrapper's exit code 1 is no exit of its own where a line that is not understood speaks of a death.
  const suspect =
    !account && isVague(death) && isOnlyWrapped(death) && sought.exitCode !== 0
      ? transcript.suspectAbove(sought.lines[0])
      : undefined;
  const base = {
    at: keepsStamp ? sought.at : commonStamp(sought, account),
    records: recordsOf(death),
    details: [
      ...(suspect ? [{ label: 'Look at', text: suspect.text }] : []),
      ...detailsOf(death, sought, account),
    ],
    printed: {
      lastWords: speaker && withLimit(speaker.words, subject.commandLine),
      advice: informantsOf(death).find(({ advice }) => advice)?.advice,
      mayBeCrash: speaker?.isFault ?? (isUnobserved(death) && !account),
      notBefore: sought.notBefore,
      inference: isDoubtful ? UNREPORTED : undefined,
    },
  };
  // Another log's own sight of the end is not overruled, except by the program's account of why.
  const isSeenElsewhere = account && sought.subject.pid === undefined && !speaker && others.sawEndOf(account);
  const status: WaitStatus = maySurvive || isSeenElsewhere || suspect ? {} : statusOf(death);
  const act = actOf(death) ?? sweptAct(death);
  const { observer } = death.told.find(({ voice }) => voice === 'parent') ?? death.told[0];
  const codeMayBeSignal = passedOnSignal(status.exitCode) !== undefined || undefined;
  const caught = death.told.some(({ hasCaught }) => hasCaught) ? status.signal : undefined;
  const isEndSeen = act?.certainty !== 'ordered' || death.told.some((told) => !told.act || hasStatus(told));
  const isJobsEnd = !account && death.told.some((told) => told.observer !== SHELL && told.subject?.manager);
  return distinct([subject, isJobsEnd ? groupOf(subject) : undefined]).flatMap((each): DeathFact[] => [
    ...(act ? [{ ...base, ...killOf(act), subject: each }] : []),
    ...(isEndSeen
      ? [{ ...base, kind: 'ended' as const, subject: each, observer, ...status, codeMayBeSignal, caught }]
      : []),
  ]);
}

function soughtOf(death: Death, transcript: Transcript): Sought {
  const records = recordsOf(death);
  const first = earliestOf(death.told.flatMap((told) => told.records));
  const at = records.find(isDated) ?? records.find(({ time }) => time) ?? records[0];
  return {
    ...statusOf(death),
    subject: victimOf(death, first, transcript),
    at,
    notBefore: at.time ? undefined : transcript.stampedAbove(first),
    lines: [first, death.last],
    isOwn: isUnobserved(death),
  };
}

function confirmsError(account: Account): boolean {
  return account.kind === 'ended' && account.exitCode !== 0 && signalBehind(account) !== 'SIGKILL';
}

/** A traceback, or a wrapper's exit code 1, follows almost any death. */
function isVague(death: Death): boolean {
  const saysMore = actOf(death) ?? signalBehind(statusOf(death)) ?? hasTellingWords(death);
  return !saysMore && (isUnconfirmed(death) || isOnlyWrapped(death));
}

function isDated({ time }: Stamp): boolean {
  return time !== undefined && !hasUnknownYear(time.earliest);
}

/** The line that says most comes first. */
function recordsOf(death: Death): [LogRecord, ...LogRecord[]] {
  const { told } = death;
  const speaker = speakerOf(death);
  const lead =
    told.find(({ act }) => act) ??
    told.find((each) => each.voice === 'parent' && hasStatus(each)) ??
    speaker ??
    told[0];
  const all = distinct([lead, speaker, ...told].flatMap((each) => each?.records ?? []));
  return [lead.records[0], ...distinct([...all.slice(0, MOST_RECORDS), all.find(isDated)]).slice(1)];
}

function sweptAct({ sweptBy }: Death): Act | undefined {
  const act = sweptBy && actOf(sweptBy);
  return act && { ...act, certainty: 'presumed', inference: 'that its end was part of the end of the job' };
}

function killOf({ cause, certainty, reason, trigger, signal, inference, by }: Act): Omit<Kill, 'subject'> {
  const killer = by === undefined ? undefined : { comm: by };
  return {
    kind: 'kill',
    cause,
    certainty,
    reason,
    trigger,
    signal,
    inference,
    graceMs: NOTICE_MS,
    by: killer,
  };
}

/** Once the reason is known, what a wrapper could not say is no news. */
function informantsOf(death: Death): Told[] {
  return [...death.told, ...death.relayed].filter(
    ({ voice, act }) => voice !== 'wrapper' || act !== undefined || !actOf(death),
  );
}

function detailsOf(death: Death, { subject, lines }: Sought, account: Account | undefined): Detail[] {
  const wrappers = death.relayed.filter(
    ({ voice, exitCode }) => voice === 'wrapper' && exitCode !== undefined,
  );
  const outer = [
    ...new Map(
      wrappers.map(({ observer, exitCode }) => [observer, `${observer} with code ${exitCode}`]),
    ).values(),
  ];
  const isGuess = account?.kind === 'kill' && account.subject.pid !== undefined && subject.pid === undefined;
  return [
    ...informantsOf(death).flatMap(({ details = [] }) => details),
    { label: 'Then', text: outer.length > 0 ? `what ran it failed too: ${outer.join(', ')}` : '' },
    {
      label: 'Joined',
      text: isGuess ? `${lines[0].location} names no pid, and this is the only death that fits it` : '',
    },
  ].filter(({ text }) => text);
}

/** The command line may show the limit that a runtime does not print. */
function withLimit(words: LastWords, commandLine: string = ''): LastWords {
  const { trigger } = words;
  const limit =
    trigger?.setting && new RegExp(`${escapeRegExp(trigger.setting)}=?(\\d\\w*)`).exec(commandLine)?.[1];
  return trigger && limit ? { ...words, trigger: { ...trigger, limit } } : words;
}
