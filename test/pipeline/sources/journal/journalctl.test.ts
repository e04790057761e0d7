import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch, whokilled } from '../../../support/cli.ts';
import { statusesOf } from '../../../support/cases.ts';
import { unpackHost } from '../../../support/hosts.ts';

const { root } = unpackHost('bookworm-full');

test.each([
  ['is missing', undefined, 'needs journalctl'],
  ['fails', 'echo "Failed to iterate through journal: Bad message" >&2; exit 1', 'Bad message'],
  ['crashes', 'kill -SEGV $$', 'SIGSEGV'],
  ['hangs', 'exec /bin/sleep 600', 'no answer in 1 s'],
  ['prints rubbish', 'echo rubbish', 'no part of an entry'],
  ['silently shows nothing', 'exit 0', 'entries are missing'],
])('a journalctl that %s is a stated gap, and excludes nothing', (_, script, problem) => {
  const folder = scratch();
  if (script) writeFileSync(join(folder, 'journalctl'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const { status, stdout } = whokilled(['113948', '--root', root, '--format', 'json'], {
    env: { PATH: folder, WHOKILLED_JOURNAL_TIMEOUT: script?.includes('sleep') ? '1' : '' },
  });
  const report = JSON.parse(stdout);
  expect(status).toBe(1);
  expect(statusesOf(report)).toMatchObject({ 'kernel-oom': 'not-established', oomd: 'not-established' });
  expect(report.sources[0]).toMatchObject({
    source: 'journal',
    coversDeath: false,
    problem: expect.stringContaining(problem),
  });
});

test('a journalctl that was built without --grep gives the same report', () => {
  const folder = scratch();
  const refusal = `case "$*" in *--grep*) echo 'Compiled without pattern matching support' >&2; exit 1 ;; esac`;
  const script = `#!/bin/sh\n${refusal}\nPATH='${process.env.PATH}' exec journalctl "$@"\n`;
  writeFileSync(join(folder, 'journalctl'), script, { mode: 0o755 });
  const words = ['114008', '--root', root, '--format', 'json'];
  expect(whokilled(words, { env: { PATH: folder } }).stdout).toBe(whokilled(words).stdout);
});

test('--reverse is never given with --lines, since journalctl 239 then skips the newest entries', () => {
  const folder = scratch();
  const script = `#!/bin/sh\necho "$*" >>${folder}/calls\nPATH='${process.env.PATH}' exec journalctl "$@"\n`;
  writeFileSync(join(folder, 'journalctl'), script, { mode: 0o755 });
  whokilled(['scorer', '--root', root], { env: { PATH: folder } });
  const reversed = readFileSync(join(folder, 'calls'), 'utf8').match(/.*--reverse.*/g);
  expect(reversed.length).toBeGreaterThan(0);
  expect(reversed.filter((call) => call.includes('--lines'))).toEqual([]);
});
