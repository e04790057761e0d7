// Run by `node --build-snapshot` in the program's folder, with a command, its code cache and the launcher's
// settings for malloc. The snapshot holds a started Node, and the bundle with that command's modules loaded.
/* eslint-disable @typescript-eslint/no-require-imports -- Node builds a snapshot only from CommonJS. */
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { startupSnapshot } = require('node:v8');
const { Script } = require('node:vm');

const BUNDLE = 'dist/cli.cjs';
const READ_BY_LIBRARIES = /^(?:NODE|YARGS)_/;

function compiledBundle(cache) {
  const script = new Script(readFileSync(BUNDLE, 'utf8'), {
    filename: BUNDLE,
    cachedData: readFileSync(cache),
  });
  if (script.cachedDataRejected) throw new Error(`V8 rejects ${cache}`);
  return script.runInThisContext();
}

/** What a module learnt of this machine as it loaded would be frozen into every user's snapshot. */
async function withoutThisMachine(load) {
  let isLoading = true;
  const refuse = (name) => {
    if (isLoading) throw new Error(`a module uses ${name} as it loads: move that into a function`);
  };
  const guarded = (owner, name) =>
    name === 'env'
      ? { get: (env, key) => (READ_BY_LIBRARIES.test(String(key)) || refuse(`$${String(key)}`), env[key]) }
      : { apply: (call, self, args) => (refuse(`${name}()`), call.apply(self, args)) };
  const members = [
    ...[require('node:fs'), require('node:os')].flatMap((module) =>
      // Reading a getter would load more of Node into the snapshot.
      Object.entries(Object.getOwnPropertyDescriptors(module)).flatMap(([name, { value }]) =>
        typeof value === 'function' ? [[module, name]] : [],
      ),
    ),
    ...['env', 'getuid', 'geteuid', 'uptime'].map((name) => [process, name]),
    [Date, 'now'],
    [Math, 'random'],
  ].map(([owner, name]) => ({ owner, name, original: owner[name] }));
  for (const { owner, name, original } of members) owner[name] = new Proxy(original, guarded(owner, name));
  await load();
  isLoading = false;
  for (const { owner, name, original } of members) owner[name] = original;
}

const [command, cache, mallocSettings] = process.argv.slice(2);
// yargs looks for files near the URL that it was loaded under, and nothing can be put under /proc.
const meta = { url: 'file:///proc/whokilled/node_modules/whokilled/dist/cli.cjs' };
const { prepare, start } = compiledBundle(cache)(require, meta);
withoutThisMachine(() => prepare(command)).then(() =>
  startupSnapshot.setDeserializeMainFunction(() => {
    meta.url = pathToFileURL(join(process.argv[1], '../..', BUNDLE)).href;
    // They are not for the programs that it starts.
    if (process.env.GLIBC_TUNABLES === mallocSettings) delete process.env.GLIBC_TUNABLES;
    start();
  }),
);
