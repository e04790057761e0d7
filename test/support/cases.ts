import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT, scratch } from './cli.ts';

/** The cases of a folder in fixtures/: each is a folder, or an archive of one, that holds expect.json. */
export function casesIn(name) {
  const folder = join(PROJECT, 'fixtures', name);
  const unpacked = scratch();
  return readdirSync(folder)
    .filter((entry) => !entry.endsWith('.md'))
    .map((entry) => {
      if (!entry.endsWith('.tar.xz')) return caseAt(join(folder, entry), entry);
      execFileSync('tar', ['-xf', join(folder, entry), '-C', unpacked]);
      const bare = entry.replace('.tar.xz', '');
      return caseAt(join(unpacked, bare), bare);
    });
}

function caseAt(folder, name) {
  const { questions, staged } = JSON.parse(readFileSync(join(folder, 'expect.json'), 'utf8'));
  const root = existsSync(join(folder, 'root')) ? join(folder, 'root') : undefined;
  const logs = readdirSync(folder).filter((file) => file.startsWith('input'));
  return { name, folder, questions, staged, root, logs: logs.map((file) => join(folder, file)) };
}

/** A question's `flags` as options of the library: `--since X` is `{ since: X }`. */
export function optionsOf({ flags = [], at }) {
  const pairs = flags.flatMap((flag, index) =>
    flag.startsWith('--') ? [[flag.slice(2), flags[index + 1]]] : [],
  );
  return { ...Object.fromEntries(pairs), ...(at && { at }) };
}

export function statusesOf(report) {
  return Object.fromEntries(report.verdicts.map(({ cause, status }) => [cause, status]));
}

/** What a report says that is untrue or unearned, as sentences. */
export function falsehoods(question, report) {
  const { cause: truth, tolerated = [], provable = Boolean(truth) } = question;
  const statuses = statusesOf(report);
  const { cause, end } = report;
  const isEstablished = statuses[cause] === 'established';
  const couldBeSigkill = (end?.signal ?? 'SIGKILL') === 'SIGKILL' && (end?.exitCode ?? null) === null;
  const open = truth
    ? [truth]
    : ['peer-signal', ...(couldBeSigkill && !tolerated.length ? ['kernel-oom', 'oomd', 'supervisor'] : [])];
  const isSecondReading = truth ? isEstablished && cause !== truth : cause !== null;
  return [
    cause && ![truth, ...tolerated].includes(cause) && `claims ${cause}`,
    isEstablished && (!provable || question.status === 'likely') && `has not earned to establish ${cause}`,
    ...open.map((each) => statuses[each] === 'excluded' && !isSecondReading && `excludes ${each}`),
    ...detailsOf(question, report).map(
      ([key, want, got]) => got !== null && got !== want && `${key} is ${got}`,
    ),
    'request' in question &&
      report.requester &&
      !isRequester(question.request, report.requester) &&
      `blames ${JSON.stringify(report.requester)}`,
    ...(question.never ?? []).map(
      (words) => new RegExp(words, 'i').test(JSON.stringify(report, null, 2)) && `says ${words}`,
    ),
  ].filter(Boolean);
}

/** The same for evidence that was cut down, where a lone signal or a syslog line rightly makes another cause likely. */
export function firmFalsehoods(question, report) {
  const isGuess = statusesOf(report)[report.cause] === 'likely' && !report.killer;
  return falsehoods(
    isGuess ? { ...question, tolerated: [...(question.tolerated ?? []), report.cause] } : question,
    report,
  );
}

/** What the evidence shows and a report leaves out, as sentences. */
export function omissions(question, report) {
  const { cause: truth, provable = Boolean(truth), status } = question;
  const statuses = statusesOf(report);
  const told = JSON.stringify({ ...report, evidence: null }, null, 2);
  return [
    provable && report.cause !== truth && `does not name ${truth}`,
    provable && status && statuses[truth] !== status && `is not ${status}`,
    ...detailsOf(question, report).map(
      ([key, , got]) => (provable || !truth) && got === null && `lacks ${key}`,
    ),
    question.showsRequest && !report.requester && 'does not say who asked',
    ...(question.excluded ?? []).map((each) => statuses[each] !== 'excluded' && `does not exclude ${each}`),
    ...(question.mentions ?? []).map(
      (words) => !new RegExp(words, 'i').test(told) && `does not say ${words}`,
    ),
  ].filter(Boolean);
}

/** A `request` of null says that nobody asked. A shell may have expanded the command's later words. */
function isRequester(request, { user, command }) {
  const [program, verb] = request?.command.replace(/^sudo /, '').split(' ') ?? [];
  const isCommand = !command || command.includes(`${program} ${verb}`);
  // Slurm logs only the uid that a request came from.
  return request && isCommand && (user === request.user || (!command && (user ?? 'root') === 'root'));
}

function detailsOf(question, { end, killer }) {
  return [
    ...['signal', 'exitCode']
      .filter((key) => key in question)
      .map((key) => [key, question[key], end?.[key] ?? null]),
    ...Object.entries(question.killer ?? {}).map(([key, want]) => [
      `killer.${key}`,
      want,
      killer?.[key] ?? null,
    ]),
  ];
}
