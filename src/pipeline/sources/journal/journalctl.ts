import { spawn } from 'node:child_process';
import { codeOf, messageOf } from '../../../model/errors.ts';
import { SECOND } from '../../../model/time.ts';

/** A search through gigabytes prints nothing for a while, but journalctl that loops or hangs never does. */
const PATIENCE_MS = 20 * SECOND;
const PATIENCE_PER_FILE_MS = SECOND;
const LONGEST_COMPLAINT = 2000;

/** Runs journalctl on some files and gives its output. Any complaint of its throws, at the end. */
export async function* journalctl(
  files: readonly string[],
  words: readonly string[],
): AsyncGenerator<Buffer> {
  const child = spawn(
    'journalctl',
    ['--no-pager', '--utc', ...files.map((file) => `--file=${escapeGlob(file)}`), ...words],
    {
      stdio: ['ignore', 'pipe', 'pipe'],
      env: { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC', SYSTEMD_COLORS: '0' },
    },
  );
  let complaint = '';
  child.stderr.on(
    'data',
    (text: Buffer) => (complaint = (complaint + text.toString()).slice(0, LONGEST_COMPLAINT)),
  );
  const failure = new Promise<string | undefined>((resolve) => {
    child.on('error', (error) =>
      resolve(
        codeOf(error) === 'ENOENT' ? 'reading it needs journalctl (package systemd)' : messageOf(error),
      ),
    );
    child.on('close', (code, signal) => resolve(failureOf(complaint, code, signal, words)));
  });
  const patience =
    Number(process.env.WHOKILLED_JOURNAL_TIMEOUT) * SECOND ||
    PATIENCE_MS + files.length * PATIENCE_PER_FILE_MS;
  const giveUp = (): void => {
    child.stdout.destroy(new Error(`journalctl gave no answer in ${patience / SECOND} s`));
    child.stderr.destroy();
    child.kill('SIGKILL');
  };
  let timer = setTimeout(giveUp, patience);
  try {
    for await (const chunk of child.stdout) {
      clearTimeout(timer);
      yield chunk as Buffer;
      timer = setTimeout(giveUp, patience);
    }
    const problem = await failure;
    if (problem) throw new Error(problem);
  } finally {
    clearTimeout(timer);
    // It ends at its next write. A kill would show up in audit, and so in every sweep.
    child.stdout.destroy();
    child.stderr.destroy();
    child.unref();
  }
}

function failureOf(
  complaint: string,
  code: number | null,
  signal: string | null,
  words: readonly string[],
): string | undefined {
  // Access is checked file by file before this runs, so its hint about groups says nothing new.
  const [first] = complaint.split('\n').filter((line) => line && !/^(Hint: |\s|No journal files)/.test(line));
  if (first) return `journalctl: ${first}`;
  const foundNothing = code === 1 && words.some((word) => word.startsWith('--grep'));
  return code === 0 || foundNothing ? undefined : `journalctl ended with ${signal ?? `exit code ${code}`}`;
}

function escapeGlob(path: string): string {
  return path.replace(/[*?[\]{}\\]/g, '\\$&');
}
