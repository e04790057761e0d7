import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const HOST = join(import.meta.dirname, '../fixtures/hosts/bookworm-full.tar.xz');
/** Each adds to the cache of the one before. Without xz or journalctl they get less far, and it is only smaller. */
const warmUps = (root) => [
  ['114087', '--root', root],
  ['114008', '--root', root],
  ['run', '--tag', 'warm', '--', 'sleep', '0.05'],
];

/** Makes the code caches of the command that is built in `folder`, for the Node that these words start. */
export function warmCodeCaches(folder, [node, ...flags]) {
  const state = mkdtempSync(`${tmpdir()}/whokilled-build-`);
  const script = join(import.meta.dirname, 'warm-code-cache.js');
  const env = { ...process.env, XDG_STATE_HOME: state };
  // Unpacked first, or every start would load the code that reads archives.
  spawnSync('tar', ['-xf', HOST, '-C', state, '--strip-components=1']);
  for (const words of warmUps(join(state, 'root')))
    spawnSync(node, [...flags, script, ...words], { cwd: folder, env });
  rmSync(state, { recursive: true });
}
