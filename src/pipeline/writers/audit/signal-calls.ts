import { lookUpWord } from '../../../model/collections.ts';
import { factOf } from '../../../model/fact.ts';
import type { Actor, Fact, Subject } from '../../../model/fact.ts';
import { shellCommand } from '../../../model/shell.ts';
import { SIGNAL_CALL_NUMBERS, SIGNAL_CALLS } from '../../../model/signal-calls.ts';
import { parseSignal, signalName } from '../../../model/signals.ts';
import { isPasted } from '../../../model/sources.ts';
import type { AuditLine } from './parse.ts';

/** crun and runc run a sealed copy of themselves, which has no path. */
const SEALED_COPY = /^\/(?:memfd:\w+_cloned:.*)?$/;

/** The facts in one event whose system call may have sent a signal. */
export function signalFacts(
  call: AuditLine,
  targets: readonly AuditLine[],
  title: AuditLine | undefined,
): Fact[] {
  const means = callName(call);
  if (!means) return [];
  const argument = means.includes('tg') ? 'a2' : 'a1';
  const signal = call.word(argument)?.startsWith('SIG')
    ? parseSignal(call.word(argument))
    : signalName(call.argument(argument) ?? 0);
  const sender: Actor = { ...processIn(call), commandLine: commandLineOf(title), ppid: call.id('ppid') };
  const succeeded = call.word('success') === 'yes';
  const aimedAt = means === 'pidfd_send_signal' ? undefined : call.argument('a0');
  const isGroupKill = means === 'kill' && aimedAt !== undefined && aimedAt <= 0;
  const supporting = title ? [title.record] : [];
  const ruleKey = call.text('key')?.split('\x01')[0] ?? '';

  const facts = targets.map((target): Fact => {
    const subject = targetOf(target);
    if (!signal) return factOf({ kind: 'seen', subject }, target.record);
    // A group kill reports success if any one member could be signalled.
    const isEntitled = [0, subject.uid].some((uid) => uid === call.id('uid') || uid === call.id('euid'));
    // kill() succeeds, and the kernel drops a SIGKILL that a pid namespace's init gets from inside it.
    const isDropped = aimedAt === 1 && signal === 'SIGKILL';
    const result = !succeeded || isDropped ? 'refused' : isGroupKill && !isEntitled ? 'unsure' : 'accepted';
    return factOf(
      { kind: 'signal', subject, signal, sender, result, means, ruleKey },
      call.record,
      target.record,
      ...supporting,
    );
  });
  if (
    signal &&
    succeeded &&
    targets.length === 0 &&
    aimedAt !== undefined &&
    aimedAt > (signal === 'SIGKILL' ? 1 : 0)
  ) {
    // The argument counts in the sender's pid namespace, which need not be the host's.
    const result = isPasted(call.record) ? 'accepted' : 'unsure';
    facts.push(
      factOf(
        { kind: 'signal', subject: { pid: aimedAt }, signal, sender, result, means, ruleKey },
        call.record,
        ...supporting,
      ),
    );
  }
  if (signal && sender.pid !== undefined)
    facts.push(
      factOf({ kind: 'seen', subject: sender, remark: 'it sent a signal' }, call.record, ...supporting),
    );
  return facts;
}

export function processIn(line: AuditLine): Subject {
  return {
    pid: line.id('pid'),
    comm: line.text('comm'),
    exe: line.text('exe')?.replace(SEALED_COPY, '') || undefined,
    uid: line.id('uid'),
    loginUid: line.id('auid'),
    session: line.id('ses')?.toString(),
  };
}

export function targetOf(line: AuditLine): Subject {
  return {
    pid: line.id('opid'),
    comm: line.text('ocomm'),
    uid: line.id('ouid'),
    loginUid: line.id('oauid'),
    session: line.id('oses')?.toString(),
  };
}

function callName(call: AuditLine): string | undefined {
  const written = call.word('syscall') ?? '';
  // An older ausearch has no name for the newest call, whose number is the same everywhere.
  if (call.text('syscall')?.endsWith('syscall(424)')) return 'pidfd_send_signal';
  const numbers = lookUpWord(SIGNAL_CALL_NUMBERS, call.word('arch')) ?? [];
  return SIGNAL_CALLS.find((name) => name === written) ?? SIGNAL_CALLS[numbers.indexOf(Number(written))];
}

function commandLineOf(title: AuditLine | undefined): string | undefined {
  const words = title?.text('proctitle')?.replace(/\0$/, '').split('\0');
  return words && (words.length === 1 ? words[0] : shellCommand(words));
}
