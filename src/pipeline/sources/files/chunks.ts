import { closeSync, constants, openSync, promises, readSync, statSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { compressionOf, decompress } from './decompress.ts';

export const LONGEST_LINE_BYTES = 1 << 20;
const CHUNK_BYTES = 1 << 20;
const SMALLEST_CHUNK_BYTES = 1 << 14;
const MAGIC_BYTES = 6;
const NEWLINE = 0x0a;
const READ_FLAGS = constants.O_RDONLY | constants.O_NONBLOCK;

/**
 * The content of a regular file, decompressed if it is gzip, xz or zstd. A chunk's memory is reused:
 * copy what must outlast the loop's turn. Damage throws, after all that could be read was given.
 */
export async function* readChunks(file: string): AsyncGenerator<Buffer> {
  const size = regularFileSize(file);
  const compression = compressionOf(readHead(file, MAGIC_BYTES));
  if (!compression) return yield* plainChunks(file, size);
  const handle = await promises.open(file, READ_FLAGS);
  try {
    yield* decompress(handle, compression, size);
  } finally {
    await handle.close();
  }
}

/** Like `readChunks`, but in whole lines; see `wholeLines`. */
export function readLineChunks(file: string): AsyncGenerator<Buffer> {
  return wholeLines(readChunks(file));
}

/**
 * Recuts chunks so that each ends with a newline, but for a last line that has none. An overlong
 * line is emptied, which keeps line numbers true, and throws once everything else was given.
 */
export async function* wholeLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let held: Buffer[] = [];
  let heldBytes = 0;
  let dropped = 0;
  const hold = (part: Buffer): void => {
    heldBytes += part.length;
    if (heldBytes > LONGEST_LINE_BYTES) held = [];
    else if (part.length > 0) held.push(Buffer.from(part));
  };
  const release = (ending: string): Buffer => {
    if (heldBytes > LONGEST_LINE_BYTES) dropped++;
    const line = Buffer.concat([...held, Buffer.from(ending)]);
    [held, heldBytes] = [[], 0];
    return line;
  };

  for await (const chunk of chunks) {
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    let start = 0;
    if (end > 0 && heldBytes > 0) {
      start = chunk.indexOf(NEWLINE) + 1;
      hold(chunk.subarray(0, start - 1));
      yield release('\n');
    }
    if (end > start) yield chunk.subarray(start, end);
    hold(chunk.subarray(end));
  }
  const last = release('');
  if (last.length > 0) yield last;
  if (dropped > 0) {
    const lines = dropped === 1 ? 'a line' : `${dropped} lines`;
    throw new Error(`skipped ${lines} over the limit of ${LONGEST_LINE_BYTES >> 20} MiB`);
  }
}

export function isCompressed(file: string): boolean {
  return compressionOf(readHead(file, MAGIC_BYTES)) !== undefined;
}

/** The first bytes of a regular file, as stored. */
export function readHead(file: string, length: number): Buffer {
  return readAt(file, 0, length);
}

/** The last bytes of a regular file, as stored. */
export function readTail(file: string, length: number): Buffer {
  return readAt(file, Math.max(0, regularFileSize(file) - length), length);
}

/** Some bytes of a regular file, as stored. */
export function readAt(file: string, position: number, length: number): Buffer {
  regularFileSize(file);
  const descriptor = openSync(file, READ_FLAGS);
  try {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, position));
  } finally {
    closeSync(descriptor);
  }
}

// Checked before opening, because merely opening a device can have effects.
function regularFileSize(file: string): number {
  const stats = statSync(file);
  if (!stats.isFile()) throw new Error('not a regular file');
  return stats.size;
}

/** New ones for each of many rotated files would set off full garbage collections. */
const idleBuffers: Buffer[] = [];

/** Reading in place costs less than a round trip to another thread. Other work gets its turn between chunks. */
async function* plainChunks(file: string, size: number): AsyncGenerator<Buffer, void> {
  const length = Math.min(CHUNK_BYTES, Math.max(SMALLEST_CHUNK_BYTES, size));
  const buffer = (length === CHUNK_BYTES && idleBuffers.pop()) || Buffer.allocUnsafe(length);
  const descriptor = openSync(file, READ_FLAGS);
  try {
    for (let read; (read = readSync(descriptor, buffer)) > 0; await nextTurn())
      yield buffer.subarray(0, read);
  } finally {
    closeSync(descriptor);
  }
  if (length === CHUNK_BYTES) idleBuffers.push(buffer);
}
