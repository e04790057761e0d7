import { LONGEST_LINE_BYTES } from '../files/chunks.ts';

const NEWLINE = 0x0a;
const LENGTH_BYTES = 8;
const FIELD_NAME = /^[A-Z_][A-Z\d_]*$/;

/** Of a field that comes twice, the first value. */
export type Fields = Map<string, string>;

/**
 * Reads `journalctl --output=export`, which takes journalctl half the time of JSON. A field is a line
 * NAME=VALUE, or a line NAME, a length and that many raw bytes. An empty line ends an entry. An overlong
 * value is left out, and throws once everything else was given.
 */
export async function* exportedEntries(chunks: AsyncIterable<Buffer>): AsyncGenerator<Fields[]> {
  const reader = new ExportReader();
  for await (const chunk of chunks) yield reader.read(chunk);
  reader.finish();
}

class ExportReader {
  private fields: Fields = new Map();
  private held: Buffer = Buffer.alloc(0);
  /** How much of an overlong value is still to come, or `line` if a newline will end it. */
  private unwanted: number | 'line' = 0;
  private hasSkipped = false;

  read(chunk: Buffer): Fields[] {
    const bytes = this.held.length > 0 ? Buffer.concat([this.held, chunk]) : chunk;
    const entries: Fields[] = [];
    let at = this.skipUnwanted(bytes);
    for (let before; at !== before && at < bytes.length;) {
      before = at;
      if (bytes[at] !== NEWLINE) at = this.readFields(bytes, at);
      else {
        entries.push(this.fields);
        this.fields = new Map();
        at++;
      }
    }
    this.held = bytes.subarray(at);
    if (this.held.length > LONGEST_LINE_BYTES) this.skip('line');
    return entries;
  }

  finish(): void {
    if (this.held.length > 0 || this.fields.size > 0) throw new Error("journalctl's last entry is cut short");
    if (this.hasSkipped) throw new Error(`skipped a value over the limit of ${LONGEST_LINE_BYTES >> 20} MiB`);
  }

  /** Reads up to the entry's end, or through its next raw value, as far as the bytes go. */
  private readFields(bytes: Buffer, start: number): number {
    // Entry by entry, since a value keeps alive all of the text that it was cut from.
    const end = bytes.indexOf('\n\n', start) + 1 || Math.max(start, bytes.lastIndexOf(NEWLINE) + 1);
    const text = bytes.toString('utf8', start, end);
    const { fields } = this;
    for (let from = 0, to; from < text.length; from = to + 1) {
      to = text.indexOf('\n', from);
      const equals = text.indexOf('=', from);
      if (equals >= 0 && equals < to) {
        const name = text.slice(from, equals);
        if (!fields.has(name)) fields.set(name, text.slice(equals + 1, to));
      } else if (!text.startsWith('-- ', from))
        return this.readRaw(text.slice(from, to), bytes, start + Buffer.byteLength(text.slice(0, from)));
    }
    return end;
  }

  private readRaw(name: string, bytes: Buffer, start: number): number {
    if (!FIELD_NAME.test(name)) throw new Error('journalctl printed a line that is no part of an entry');
    const from = start + name.length + 1 + LENGTH_BYTES;
    if (from > bytes.length) return start;
    const to = from + Number(bytes.readBigUInt64LE(from - LENGTH_BYTES));
    if (to < bytes.length) {
      if (!this.fields.has(name)) this.fields.set(name, bytes.toString('utf8', from, to));
      return to + 1;
    }
    if (to - start <= LONGEST_LINE_BYTES) return start;
    this.skip(to + 1 - bytes.length);
    return bytes.length;
  }

  private skip(unwanted: number | 'line'): void {
    [this.unwanted, this.held, this.hasSkipped] = [unwanted, Buffer.alloc(0), true];
  }

  private skipUnwanted(bytes: Buffer): number {
    if (this.unwanted === 'line') {
      const next = bytes.indexOf(NEWLINE) + 1;
      if (next > 0) this.unwanted = 0;
      return next || bytes.length;
    }
    const skipped = Math.min(this.unwanted, bytes.length);
    this.unwanted -= skipped;
    return skipped;
  }
}
