import { createHash } from 'node:crypto';

export function checksumOf(content: Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}
