import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { command } from '../host/command.js';
import { hostQuestion, pasteQuestions, without } from './label.js';
import { stagedWork } from './staged.js';

/**
 * Labels the recording in `folder`, and packs it beside itself. The tools print the same under either
 * set-up, so only a stock recording gives the pasted cases. Resolves to the number of the host's questions.
 */
export async function saveCases(folder, setUp) {
  const lines = readFileSync(join(folder, 'truth.jsonl'), 'utf8').trim().split('\n');
  const truth = lines.map((line) => JSON.parse(line));
  const questions = truth.map((question) => hostQuestion(question, setUp));
  writeExpectations(folder, questions, { staged: stagedWork(questions) });
  const flags = ['--owner=0', '--group=0', '--numeric-owner', '--mode=a+rX', '--sort=name'];
  await command('tar', [...flags, '-cJf', `${folder}.tar.xz`, '-C', dirname(folder), basename(folder)]);
  if (setUp === 'stock') savePastes(join(folder, 'pasted'), join(dirname(folder), 'pasted'), truth);
  return questions.length;
}

function savePastes(outputs, cases, truth) {
  for (const { file, questions } of pasteQuestions(truth, outputs)) {
    const name = basename(file, '.log');
    rmSync(join(cases, name), { recursive: true, force: true });
    mkdirSync(join(cases, name), { recursive: true });
    copyFileSync(file, join(cases, name, 'input.log'));
    writeExpectations(join(cases, name), questions);
  }
}

function writeExpectations(folder, questions, more) {
  const expectations = { questions: questions.map((question) => without(question, ['notedAt'])), ...more };
  writeFileSync(join(folder, 'expect.json'), `${JSON.stringify(expectations, null, 1)}\n`);
}
