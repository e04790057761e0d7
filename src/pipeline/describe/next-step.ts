import type { Coverage } from '../../model/coverage.ts';
import { isNarrowed } from '../../model/dossier.ts';
import type { Question } from '../../model/dossier.ts';
import type { Subject } from '../../model/fact.ts';
import type { Stamp } from '../../model/record.ts';
import { shellCommand } from '../../model/shell.ts';
import { isPasted, isTracer, needsAdministrator, seesManagers } from '../../model/sources.ts';
import { TRIGGERS } from '../../model/trigger.ts';
import type { Trigger } from '../../model/trigger.ts';
import { memorySettingOf, workloadName, workloadOf } from '../../model/workload.ts';
import type { Case } from '../judge/case.ts';
import type { Claim } from '../judge/claims/claim.ts';
import { witnessOf } from '../judge/coverage/witnesses.ts';
import { isLaunched, ofKind } from '../judge/facts.ts';
import type { Scene } from '../judge/scene.ts';
import { wrappedVictim } from '../judge/wrappers.ts';
import { killersNamed } from '../writers/vocabulary.ts';
import { memoryOf, shortCgroup } from './details.ts';
import { unrecognisedInput } from './host-events.ts';
import { bestTimeOf, isoTime, joined, nameOf } from './names.ts';
import { whyChosen } from './oom-choice.ts';
import { podAdvice } from './pod-advice.ts';
import { workloadLimitOf } from './workload-limit.ts';

const LAUNCH = '`whokilled run --tag NAME -- COMMAND`';
const SET_UP = '`sudo whokilled setup --apply`';

export function nextStep(theCase: Case, claim: Claim | undefined, question: Question): string {
  const { scene, moment, subject } = theCase;
  const child = wrappedVictim(theCase);
  if (child?.subject.pid !== undefined)
    return `Ask about its child: ${askAbout(child.subject.pid, child.moment.at)}`;
  if (claim) return podAdvice(claim, subject) ?? adviceFor(claim, theCase);
  const target = subject.pid === undefined ? question : { target: String(subject.pid) };
  const seesSenders = witnessOf('signals', scene, moment).source?.ownsAuditEvents ?? isLaunched(theCase.life);
  return (
    administratorStep(scene, { ...target, at: bestTimeOf(moment.at) }) ??
    widerExcerptStep(scene) ??
    nextTime(scene, seesSenders)
  );
}

/** What would record such a death. It offers `setup` only where that has something left to add. */
function nextTime(scene: Scene, needsTracer: boolean): string {
  const isKept = ({ state }: Coverage): boolean => state !== 'absent';
  if (scene.sources(isTracer).some(isKept))
    return 'The flight recorder is installed, and holds no answer for that moment. `whokilled doctor` says from when it does.';
  if (scene.host.live && !scene.sources(seesManagers).some(isKept))
    return needsTracer
      ? 'Only the kernel knows who sends a signal. If this is a container, ask on its host.'
      : `This system keeps no journal. If it is a container, ask on its host. To record a job here: ${LAUNCH}.`;
  return needsTracer
    ? `Only the kernel knows who sends a signal. To have that next time, the flight recorder needs root: ${SET_UP}.`
    : `To have the answer next time: ${SET_UP}, or without root ${LAUNCH}.`;
}

/** The time keeps it right after the pid has been used again. */
function askAbout(pid: number, at: Stamp): string {
  const time = isoTime(bestTimeOf(at));
  return command('whokilled', String(pid), ...(time ? ['--at', time.replace(/\.\d+/, '')] : []));
}

/** For a target of which nothing is known. */
export function nextStepWithoutTrace(scene: Scene, question: Question): string {
  if (isNarrowed(question))
    return (
      administratorStep(scene, question) ??
      'Widen the search: leave out --since, --until, --boot, --user, --cause and --match.'
    );
  if (unrecognisedInput(scene).length > 0)
    return 'Give the kernel log (`dmesg`), the journal or the audit log of the time of the death.';
  if (widerExcerptStep(scene))
    return 'Run the same command without a target to list the deaths that this log does show.';
  return administratorStep(scene, question) ?? `\`whokilled\` lists recent deaths. ${nextTime(scene, false)}`;
}

function administratorStep(scene: Scene, { target, kind, at }: Question): string | undefined {
  if (!scene.coverage.some(needsAdministrator)) return undefined;
  if (!scene.host.live)
    return 'Some of the logs could not be read: run this again as a user who may read them.';
  const time = isoTime(at);
  const words = [
    'sudo',
    'whokilled',
    'explain',
    ...(kind ? [`--${kind}=${target}`] : [target]),
    ...(time ? ['--at', time] : []),
  ];
  return `You may not read the system logs. Ask an administrator to run: ${command(...words)}`;
}

function command(...words: string[]): string {
  return `\`${shellCommand(words)}\``;
}

function widerExcerptStep(scene: Scene): string | undefined {
  if (!scene.coverage.some(isPasted) || scene.sources(({ standsIn }) => standsIn).length > 0)
    return undefined;
  return 'An excerpt cannot rule causes out. Run whokilled on the host, or on a copy of its logs with --root.';
}

function adviceFor(claim: Claim, theCase: Case): string {
  const { subject, ending, scene, moment } = theCase;
  const isUsers = subject.cgroup?.includes('/user@') === true;
  const journal = command('journalctl', `--${isUsers ? 'user-' : ''}unit=${subject.unit}`);
  const output = outputCommand(subject) ?? (subject.unit?.endsWith('.service') ? journal : undefined);
  const readOutput = output ? `: ${output}` : ' (--job-log FILE shows it here).';
  const remedy = killersNamed(claim.killer?.comm).find(({ cause }) => cause === claim.cause)?.remedy;
  if (claim.after?.subject.pid !== undefined)
    return `The first death is the one to look into: ${askAbout(claim.after.subject.pid, claim.after.ending.at)}`;
  switch (claim.cause) {
    case 'kernel-oom': {
      const memory = memoryOf(claim) ?? {};
      const { scope, limitCgroup } = memory;
      if (scope === 'sysrq')
        return 'Memory need not have been short: find out who or what wrote "f" to /proc/sysrq-trigger.';
      const held = workloadLimitOf(memoryOf(claim), subject);
      if (held?.trigger.setting)
        return `Use less memory, or raise ${held.trigger.setting} for ${held.holder}${valuesOf(held.trigger)}.`;
      if (scope === 'cgroup') return `Use less memory, or raise ${cgroupSetting(limitCgroup)}.`;
      const [largest] = memory.consumers ?? [];
      if (largest && largest.pid !== subject.pid && !memory.groupKill)
        return `${nameOf(largest)} held the most memory: give it a limit of its own (MemoryMax=)${whyChosen(memory, subject) ? ', or change oom_score_adj' : ''}.`;
      const workload = workloadOf(subject);
      const setting = workload && memorySettingOf(workload);
      if (!setting)
        return 'Use less memory, or give the largest consumers a limit of their own (MemoryMax=).';
      // A manager reports an OOM kill without saying whose memory ran out.
      return scope
        ? `The host ran out of memory. Use less, or hold ${workloadName(workload)} to what the host has with ${setting}.`
        : `Use less memory, or raise ${setting} for ${workloadName(workload)}.`;
    }
    case 'oomd':
      return remedy ?? "Use less memory, or change the daemon's thresholds.";
    case 'peer-signal':
      if (claim.killer?.pid === subject.pid) return 'It signalled itself: look for the call in its own code.';
      if (['pkill', 'killall'].includes(claim.killer?.comm ?? ''))
        return `${claim.killer?.comm} hits every match at the moment it runs. Kill by pid: ${command('whokilled', 'kill', '--help')}`;
      return claim.killer?.comm === 'timeout'
        ? 'It ran past the limit given to timeout(1): raise that limit.'
        : 'Show this report to whoever ran the killer: it was no fault of the process.';
    case 'self-exit':
      return ending?.exitCode === 0
        ? `Code 0 means success. If it stopped too soon, read its last output${readOutput}`
        : `The reason is in its own last output${readOutput}`;
    case 'crash':
      return `This is a bug in the program or a library. ${traceAdvice(theCase, output)}`;
    case 'supervisor':
      if (claim.trigger ? claim.trigger.kind === 'request' : claim.requester && !claim.after)
        return 'It was stopped on request: ask whoever wanted that. It was no fault of the process.';
      return claim.killer?.comm === 'systemd' && subject.unit && !workloadOf(subject)
        ? `${command('systemctl', ...(isUsers ? ['--user'] : []), 'cat', '--', subject.unit)} shows its limits, and ${journal} its story.`
        : (settingAdvice(claim) ??
            remedy ??
            `Check the limits that ${claim.killer?.comm ?? 'its manager'} has for it, and that manager's own log.`);
    case 'kernel-signal':
      return (
        KERNEL_SIGNAL_ADVICE[ending?.signal ?? ''] ??
        'Check what it was started under: `ulimit -a`, its parent and its container.'
      );
    case 'host-down':
      return `For what led up to it, read the end of that boot: ${endOfBoot(scene.boots.idOf(moment.beside))}`;
  }
}

function cgroupSetting(path: string | undefined): string {
  const last = path?.split('/').at(-1) ?? '';
  if (/\.(?:service|scope|slice)$/.test(last)) return `MemoryMax= of ${shortCgroup(last)}`;
  return path
    ? `memory.max of ${shortCgroup(path)}`
    : 'the limit of its cgroup (MemoryMax=, --memory or --mem)';
}

/** Its manager's command for what it printed. */
function outputCommand(subject: Subject): string | undefined {
  const { kind, manager, name = '' } = workloadOf(subject) ?? {};
  if (kind === 'pod' && subject.pod)
    return command(
      'kubectl',
      'logs',
      '--previous',
      ...(subject.namespace ? ['-n', subject.namespace] : []),
      subject.pod,
    );
  return kind === 'container' && manager && manager !== 'lxc' ? command(manager, 'logs', name) : undefined;
}

function traceAdvice({ ending, subject }: Case, output: string | undefined): string {
  const ends = ofKind(ending?.facts ?? [], 'ended');
  if (ends.some(({ coreKeptBy }) => coreKeptBy) && subject.pid !== undefined)
    return `For the stack trace: ${command('coredumpctl', 'info', String(subject.pid))}`;
  const next = ends.some(({ coreDumped }) => coreDumped)
    ? 'No record says that its core was kept; kernel.core_pattern says where cores go.'
    : 'No core is on record. To get one next time, lift its limit (`ulimit -c unlimited`, LimitCORE=).';
  return joined(' ', output && `Its last output may say more: ${output}.`, next);
}

/** A paste's boots are numbered from zero, and have no real id. */
function endOfBoot(id: string | undefined): string {
  return id === undefined || id.startsWith('0'.repeat(20))
    ? '`journalctl --list-boots`, then `journalctl -b ID -e`.'
    : command('journalctl', '-b', id, '-n', '100');
}

function settingAdvice({ trigger }: Claim): string | undefined {
  if (trigger?.setting === undefined) return undefined;
  return `Its ${TRIGGERS[trigger.kind].noun} is set by ${trigger.setting}${valuesOf(trigger)}.`;
}

function valuesOf({ limit, used }: Trigger): string {
  const values = joined('; ', limit && `now ${limit}`, used && `it used ${used}`);
  return values && ` (${values})`;
}

const KERNEL_SIGNAL_ADVICE: Record<string, string> = {
  SIGXCPU: 'Raise its CPU time limit (`ulimit -t`, LimitCPU=).',
  SIGXFSZ: 'Raise its file size limit (`ulimit -f`, LimitFSIZE=).',
  SIGSYS: 'Allow the system call in its seccomp filter (SystemCallFilter=, or the container profile).',
  SIGPIPE: 'The program that read its output ended first: ask about that one.',
  SIGHUP: 'To outlive its terminal, start it under tmux, nohup or `systemd-run --user`.',
  SIGINT: 'Someone at its terminal interrupted it: nothing failed.',
};
