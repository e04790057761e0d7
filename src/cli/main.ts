import manifest from '../../package.json' with { type: 'json' };
import { codeOf, messageOf, UsageError } from '../model/errors.ts';
import { plainText } from '../pipeline/render/escape.ts';
import { isCommandName } from './command-table.ts';
import { keepHeapSmall } from './heap.ts';

const FAILURE = 2;
const LONG_WORK_MS = 300;

async function main(words: string[]): Promise<number> {
  const [first, ...rest] = words;
  if (first === '--version' || first === '-V') return print(`${manifest.version}\n`);
  // Opening process.stdout changes the stream, which a launcher's job must inherit untouched.
  if (first !== 'run') {
    process.stdout.on('error', unlessReaderLeft);
    setTimeout(keepHeapSmall, LONG_WORK_MS).unref();
  }
  if (first === '--help' || first === '-h' || first === 'help')
    return print((await import('./help.ts')).overview());
  const [command, ownWords] = isCommandName(first) ? [first, rest] : (['explain', words] as const);
  return (await import('./parse.ts')).parseAndRun(command, ownWords);
}

function print(text: string): number {
  process.stdout.write(text);
  return 0;
}

/** A reader that has seen enough, such as head(1), is no failure. */
function unlessReaderLeft(error: Error): void {
  if (codeOf(error) !== 'EPIPE') fail(error);
}

function fail(error: unknown): never {
  const kind = error instanceof UsageError ? '' : 'failed: ';
  process.stderr.write(`whokilled: ${kind}${plainText(messageOf(error))}\n`);
  if (process.env.WHOKILLED_DEBUG) console.error(error);
  process.exit(FAILURE);
}

process.on('uncaughtException', fail);
// All output has been written by then, and the kernel frees memory sooner than Node takes itself apart.
process.on('beforeExit', (code) => process.exit(code));
main(process.argv.slice(2)).then((code) => (process.exitCode = code), fail);
