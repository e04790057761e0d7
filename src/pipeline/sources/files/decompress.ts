import { spawn } from 'node:child_process';
import type { FileHandle } from 'node:fs/promises';
import type { Gunzip } from 'node:zlib';
import { codeOf, messageOf } from '../../../model/errors.ts';
import { formatKiB } from '../../../model/units.ts';

/** All but gzip are read through the command of their name. */
const COMPRESSIONS = {
  gzip: { magic: /^1f8b08/, suffix: 'gz', flags: [] },
  xz: { magic: /^fd377a585a00/, suffix: 'xz', flags: ['--memlimit-decompress=256MiB'] },
  zstd: { magic: /^28b52ffd/, suffix: 'zst', flags: ['--memory=256MB'] },
  bzip2: { magic: /^425a683[1-9](?:3141|1772)/, suffix: 'bz2', flags: [] },
  lz4: { magic: /^04224d18/, suffix: 'lz4', flags: [] },
};
export type Compression = keyof typeof COMPRESSIONS;

/** The ending of a compressed file's name. */
export const PACKED = new RegExp(
  `\\.(?:${Object.values(COMPRESSIONS)
    .map(({ suffix }) => suffix)
    .join('|')})$`,
);

const ALWAYS_ALLOWED_BYTES = 256 << 20;
// Logs shrink to between a fifth and a fiftieth of their size.
const LARGEST_RATIO = 200;

export function compressionOf(head: Buffer): Compression | undefined {
  const hex = head.toString('hex', 0, 8);
  return (Object.keys(COMPRESSIONS) as Compression[]).find((name) => COMPRESSIONS[name].magic.test(hex));
}

/** Gives what can be recovered from an open file of `size` bytes, then throws if it is damaged or a bomb. */
export async function* decompress(
  handle: FileHandle,
  kind: Compression,
  size: number,
): AsyncGenerator<Buffer> {
  // Loaded here, so that the start-up snapshot need not hold it.
  const inflater =
    kind === 'gzip' ? process.getBuiltinModule('node:zlib').createGunzip({ chunkSize: 1 << 18 }) : undefined;
  let total = 0;
  for await (const chunk of inflater ? gunzip(handle, inflater) : throughCommand(handle, kind)) {
    total += chunk.length;
    // Even a gzip bomb is a large file, so it is judged by the part that has been read.
    const limit = Math.max(ALWAYS_ALLOWED_BYTES, (inflater?.bytesWritten ?? size) * LARGEST_RATIO);
    if (total > limit) {
      throw new Error(
        `it expands beyond the limit of ${formatKiB(limit / 1024)}; decompress it yourself if it is a real log`,
      );
    }
    yield chunk;
  }
}

async function* gunzip(handle: FileHandle, inflater: Gunzip): AsyncGenerator<Buffer> {
  const source = handle.createReadStream({ autoClose: false, highWaterMark: 1 << 18 });
  source.on('error', (error) => inflater.destroy(error)).pipe(inflater);
  try {
    yield* inflater as AsyncIterable<Buffer>;
  } catch (error) {
    throw new Error(`damaged gzip data (${messageOf(error)})`, { cause: error });
  } finally {
    source.destroy();
  }
}

async function* throughCommand(handle: FileHandle, command: Compression): AsyncGenerator<Buffer> {
  const child = spawn(command, ['-dc', ...COMPRESSIONS[command].flags], {
    stdio: [handle.fd, 'pipe', 'pipe'],
  });
  let complaint = '';
  child.stderr?.on('data', (text: Buffer) => (complaint = (complaint + text.toString()).slice(0, 200)));
  const failure = new Promise<string | undefined>((resolve) => {
    child.on('error', (error) =>
      resolve(codeOf(error) === 'ENOENT' ? `reading it needs the ${command} command` : messageOf(error)),
    );
    child.on('close', (code) => {
      const reason = complaint.split('\n')[0]?.split(': ').at(-1)?.trim();
      resolve(code === 0 ? undefined : `damaged ${command} data (${reason})`);
    });
  });
  try {
    if (child.pid !== undefined) yield* child.stdout as AsyncIterable<Buffer>;
    const problem = await failure;
    if (problem) throw new Error(problem);
  } finally {
    if (child.pid !== undefined) child.kill('SIGKILL');
  }
}
