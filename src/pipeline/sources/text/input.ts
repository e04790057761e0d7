import { accessSync, constants, createReadStream, promises, statSync } from 'node:fs';
import { join } from 'node:path';
import { describeFailure, UsageError } from '../../../model/errors.ts';
import { isCompressed, readChunks } from '../files/chunks.ts';
import { temporaryFolder } from '../files/temporary.ts';

const LARGEST_STREAM_GIB = 4;
const spooled = new Map<string, Promise<string>>();

/**
 * The path of a regular file that holds a --log input. Standard input ("-") and pipes can be read
 * only once, so they are first copied to a private temporary file.
 */
export async function inputFile(file: string): Promise<string> {
  try {
    if (!spooled.has(file) && file !== '-' && isRegular(file)) return file;
    const copy = spooled.get(file) ?? spool(file === '-' ? process.stdin : createReadStream(file));
    spooled.set(file, copy);
    return await copy;
  } catch (error) {
    throw new UsageError(`cannot read ${file === '-' ? 'standard input' : file}: ${describeFailure(error)}`);
  }
}

/** Has `inputFile` give a decompressed copy from now on, for a format that another program must read. */
export async function unpackInput(file: string): Promise<void> {
  const path = await inputFile(file);
  if (isCompressed(path)) spooled.set(file, spool(readChunks(path)));
  await inputFile(file);
}

function isRegular(file: string): boolean {
  const stats = statSync(file);
  if (stats.isDirectory()) throw new Error("it is a folder; for a copy of a host's files, use --root");
  // /dev/kmsg and /dev/zero never end.
  if (!stats.isFile() && !stats.isFIFO() && !/^\/dev\/(stdin|null|fd\/\d+)$/.test(file)) {
    throw new Error('it is neither a file nor a pipe');
  }
  accessSync(file, constants.R_OK);
  return stats.isFile();
}

async function spool(stream: AsyncIterable<Buffer>): Promise<string> {
  const copy = join(temporaryFolder().path, 'input');
  await promises.writeFile(copy, bounded(stream), { mode: 0o600 });
  return copy;
}

async function* bounded(stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let total = 0;
  for await (const chunk of stream) {
    total += chunk.length;
    if (total > LARGEST_STREAM_GIB * 2 ** 30) {
      throw new Error(`it is over the limit of ${LARGEST_STREAM_GIB} GiB for a pipe; save it to a file`);
    }
    yield chunk;
  }
}
