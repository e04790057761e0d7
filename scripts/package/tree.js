import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { warmCodeCaches } from '../code-caches.js';
import { command } from './command.js';
import { MANIFEST, PROCESSORS, PROGRAM, PROJECT } from './layout.js';
import { copyrightNotice, licenceTexts } from './licences.js';
import { addPrivateNode } from './private-node.js';

const DOCS = 'share/doc/whokilled';
const NPM_START = 'exec node -- "$0" "$@"\n';
/**
 * Most answers take a fraction of a second, too short for eager compiling to pay. Touching new memory costs
 * more than collecting a small young generation.
 */
const V8_FLAGS = [
  ...['--min-semi-space-size=2', '--max-semi-space-size=2', '--initial-old-space-size=32'],
  ...['--invocation-count-for-maglev=2000', '--invocation-count-for-turbofan=60000'],
  ...['--no-regexp-peephole-optimization', '--regexp-tier-up-ticks=100'],
];
/**
 * Node copies a snapshot three times as it starts. With these, glibc gives it huge pages and reuses the
 * memory, which spares a third of the page faults. A glibc before 2.35 passes over the first. `run` and the
 * recorder stay for days, and do better with less memory.
 */
const MALLOC_SETTINGS = [
  'hugetlb=1',
  'mmap_threshold=0x2000000',
  'trim_threshold=0x2000000',
  'top_pad=0x800000',
  'arena_max=1',
]
  .map((setting) => `glibc.malloc.${setting}`)
  .join(':');
// Following the link costs a fork, which the package's own link does not need. Options that are meant for
// the user's own Node could break this one.
const packagedStart = (flags) => `wk_self=\${0%/bin/whokilled}/${PROGRAM}/bin/whokilled
case $0 in [!/]* | *..*) false ;; *) [ "$wk_self" -ef "$0" ] ;; esac || wk_self=$(command -p readlink -f -- "$0")
wk_folder=\${wk_self%/bin/whokilled}
if [ "\${1-}" = run ]; then
  wk_snapshot=run
else
  wk_snapshot=explain
  unset NODE_OPTIONS
  [ "\${1-}" = record ] || export GLIBC_TUNABLES="\${GLIBC_TUNABLES-${MALLOC_SETTINGS}}"
fi
exec "$wk_folder/node/bin/node" ${flags.join(' ')} --snapshot-blob "$wk_folder/dist/$wk_snapshot.snapshot" -- "$wk_self" "$@"
`;

/** Fills `tree` with what every package holds, laid out like /usr. */
export function buildTree(tree, { processor, node, scratch }) {
  const program = join(tree, PROGRAM);
  for (const path of ['bin', 'dist/cli.cjs'])
    cpSync(join(PROJECT, path), join(program, path), { recursive: true });
  const parts = [
    { name: `whokilled ${MANIFEST.version}`, license: MANIFEST.license, texts: licenceTexts(PROJECT) },
    ...addPrivateNode(join(program, 'node'), { processor, node, scratch }),
    ...addKoffi(program, processor, scratch),
  ];
  const flags = addSnapshots(program, processor);
  const entry = readFileSync(join(program, 'bin/whokilled'), 'utf8').split(NPM_START);
  if (entry.length !== 2) throw new Error(`bin/whokilled no longer has the line: ${NPM_START}`);
  writeFileSync(join(program, 'bin/whokilled'), entry.join(packagedStart(flags)));
  mkdirSync(join(tree, 'bin'));
  symlinkSync(`../${PROGRAM}/bin/whokilled`, join(tree, 'bin/whokilled'));

  const completion = command([process.execPath, join(PROJECT, 'bin/whokilled.js'), 'completion']);
  const files = {
    'share/man/man1/whokilled.1.gz': gzipSync(readFileSync(join(PROJECT, MANIFEST.man))),
    'share/bash-completion/completions/whokilled': completion,
    [`${DOCS}/copyright`]: copyrightNotice(parts),
  };
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(tree, path)), { recursive: true });
    writeFileSync(join(tree, path), content);
  }
  for (const path of ['README.md', 'CHANGELOG.md', 'docs', 'fixtures/sample'])
    cpSync(join(PROJECT, path), join(tree, DOCS, path), { recursive: true });
  command(['chmod', '-R', 'u+w,go-w,a+rX', tree]);
}

/** Adds the one dependency that is not in the bundle, and gives the licences of them all. */
function addKoffi(program, processor, scratch) {
  const npm = (...words) =>
    command(['npm', ...words, '--omit=dev', '--os=linux', `--cpu=${processor}`], { cwd: scratch });
  for (const name of ['package.json', 'package-lock.json']) cpSync(join(PROJECT, name), join(scratch, name));
  npm('ci', '--ignore-scripts', '--prefer-offline', '--no-audit');
  for (const name of ['koffi', '@koromix']) {
    const filter = (path) => !/\/(?:doc|vendor|lib|abi|musl_\w+)$|\.(?:cc|hh|inc|md)$/.test(path);
    cpSync(join(scratch, 'node_modules', name), join(program, 'node_modules', name), {
      recursive: true,
      filter,
    });
  }
  return JSON.parse(npm('query', ':not(:root)')).map(({ name, version, license, path }) => ({
    name: `${name} ${version}`,
    license,
    texts: licenceTexts(path),
  }));
}

/** Only the Node that will load a snapshot can make it, so another processor's runs under QEMU. Gives its flags. */
function addSnapshots(program, processor) {
  const { machine } = PROCESSORS[processor];
  const emulator =
    processor === process.arch
      ? []
      : [`qemu-${machine}`, '-L', process.env.QEMU_LD_PREFIX ?? `/usr/${machine}-linux-gnu`];
  const binary = [...emulator, join(program, 'node/bin/node')];
  // V8 renames its flags from one release to the next.
  const known = command([...binary, '--v8-options']);
  const v8Flags = V8_FLAGS.filter((flag) => known.includes(`--${/^--(?:no-)?([\w-]+)/.exec(flag)[1]} (`));
  const node = [...binary, ...v8Flags];
  warmCodeCaches(program, node);
  // The script's path is kept in the snapshot, so it runs from the folder.
  cpSync(join(import.meta.dirname, 'snapshot.cjs'), join(program, 'snapshot.cjs'));
  for (const [name, cache] of Object.entries({
    explain: 'dist/cli.cjs.cache',
    run: 'dist/cli.cjs.run.cache',
  })) {
    const flags = ['--no-warnings', '--snapshot-blob', `dist/${name}.snapshot`, '--build-snapshot'];
    command([...node, ...flags, 'snapshot.cjs', name, cache, MALLOC_SETTINGS], { cwd: program });
    rmSync(join(program, cache));
  }
  rmSync(join(program, 'snapshot.cjs'));
  return v8Flags;
}
