import { closeSync, constants, fstatSync, lstatSync, openSync, readdirSync } from 'node:fs';
import { readlinkSync, readSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, describeFailure, UsageError } from '../model/errors.ts';

const MOST_LINKS = 40;
const SMALL_FILE_BYTES = 16 << 20;

/** A host's file system: the live one, or a copy of it. A host path is one as that host saw it. */
export interface Root {
  /** The real folder. It is "/" for the live host. */
  path: string;
  /** The real path for a host path, which need not exist. Links are followed as a chroot would. */
  resolve(hostPath: string): string;
  /** The sorted names in a folder, or none if it is absent. Throws if it is there and cannot be read. */
  list(folder: string): string[];
  /** The text of a small regular file; undefined for anything else, or if it cannot be read. */
  readText(hostPath: string): string | undefined;
}

export function openRoot(dir: string): Root {
  const path = realFolder(dir);
  const resolve = (hostPath: string): string => resolveWithin(path, hostPath);
  return {
    path,
    resolve,
    list: (folder) => listFolder(resolve(folder)),
    readText: (hostPath) => readSmallFile(resolve(hostPath)),
  };
}

function realFolder(dir: string): string {
  try {
    if (statSync(dir).isDirectory()) return realpathSync(dir);
  } catch (error) {
    throw new UsageError(`cannot read ${dir}: ${describeFailure(error)}`);
  }
  throw new UsageError(`${dir} is not a folder`);
}

function resolveWithin(top: string, hostPath: string): string {
  const base = top === '/' ? '' : top;
  const reached: string[] = [];
  const ahead = hostPath.split('/');
  let links = 0;
  for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    if (name === '..') reached.pop();
    if (name === '..' || name === '.' || name === '') continue;
    const target = linkTarget([base, ...reached, name].join('/'));
    if (target === undefined) {
      reached.push(name);
      continue;
    }
    // The system would follow a looping link by its own rules, so hand it a path that cannot exist.
    if (++links > MOST_LINKS) return join('/dev/null', hostPath.replaceAll('..', ''), 'link-loop');
    if (target.startsWith('/')) reached.length = 0;
    ahead.unshift(...target.split('/'));
  }
  return [base, ...reached].join('/') || '/';
}

function linkTarget(path: string): string | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined;
  } catch {
    // Opening the path meets the same obstacle, and reports it.
    return undefined;
  }
}

function listFolder(path: string): string[] {
  try {
    // Most folders are absent, and an exception costs more than asking first.
    return statSync(path, { throwIfNoEntry: false }) ? readdirSync(path).sort() : [];
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return [];
    throw error;
  }
}

function readSmallFile(path: string): string | undefined {
  let descriptor: number | undefined;
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    if (fstatSync(descriptor).size > SMALL_FILE_BYTES) return undefined;
    // Files in /proc claim to be empty, so read to the end and not to the size.
    const parts: Buffer[] = [];
    for (let total = 0; total <= SMALL_FILE_BYTES;) {
      const part = Buffer.allocUnsafe(1 << 16);
      const length = readSync(descriptor, part);
      if (length === 0) return Buffer.concat(parts).toString();
      parts.push(part.subarray(0, length));
      total += length;
    }
    return undefined;
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
