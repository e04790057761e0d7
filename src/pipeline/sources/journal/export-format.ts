const NEWLINE = 0x0a;
const LENGTH_BYTES = 8;
const FIELD_NAME = /^[A-Z_][A-Z\d_]*$/;
/** Any user can log a value of many megabytes. What it says of a death is at its start. */
export const LONGEST_VALUE = 1 << 17;
const MOST_HELD_BYTES = 8 * LONGEST_VALUE;

/** Of a field that comes twice, the first value. */
export type Fields = Map<string, string>;

/**
 * Reads `journalctl --output=export`, which takes journalctl half the time of JSON. A field is a line
 * NAME=VALUE, or a line NAME, a length and that many raw bytes. An empty line ends an entry. Only the
 * `wanted` fields are kept: a core dump's entry holds its environment, and may hold the core.
 */
export async function* exportedEntries(
  chunks: AsyncIterable<Buffer>,
  wanted: ReadonlySet<string>,
): AsyncGenerator<Fields[]> {
  const reader = new ExportReader(wanted);
  for await (const chunk of chunks) yield reader.read(chunk);
  if (reader.isInEntry) throw new Error("journalctl's last entry is cut short");
}

class ExportReader {
  private fields: Fields = new Map();
  private held: Buffer = Buffer.alloc(0);
  /** How much of an overlong value is still to come, or `line` if a newline will end it. */
  private unwanted: number | 'line' = 0;
  private readonly wanted: ReadonlySet<string>;

  constructor(wanted: ReadonlySet<string>) {
    this.wanted = wanted;
  }

  get isInEntry(): boolean {
    return this.held.length > 0 || this.fields.size > 0;
  }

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
    return entries;
  }

  /** Reads up to the entry's end, or through its next raw value, as far as the bytes go. */
  private readFields(bytes: Buffer, start: number): number {
    // Entry by entry, since a value keeps alive all of the text that it was cut from.
    let end = bytes.indexOf('\n\n', start) + 1 || bytes.lastIndexOf(NEWLINE) + 1;
    if (end <= start) {
      if (bytes.length - start < MOST_HELD_BYTES) return start;
      [end, this.unwanted] = [bytes.length, 'line'];
    }
    const text = bytes.toString('utf8', start, end);
    for (let from = 0, to; from < text.length; from = to + 1) {
      to = text.indexOf('\n', from);
      if (to < 0) to = text.length;
      const equals = text.indexOf('=', from);
      if (equals >= 0 && equals < to) this.add(text.slice(from, equals), text.slice(equals + 1, to));
      else if (!text.startsWith('-- ', from))
        return this.readRaw(text.slice(from, to), bytes, start + Buffer.byteLength(text.slice(0, from)));
    }
    return end;
  }

  private readRaw(name: string, bytes: Buffer, start: number): number {
    if (!FIELD_NAME.test(name)) throw new Error('journalctl printed a line that is no part of an entry');
    const from = start + name.length + 1 + LENGTH_BYTES;
    if (from > bytes.length) return start;
    const to = from + Number(bytes.readBigUInt64LE(from - LENGTH_BYTES));
    if (to >= bytes.length && bytes.length - from < MOST_HELD_BYTES) return start;
    this.add(name, bytes.toString('utf8', from, Math.min(to, bytes.length)));
    this.unwanted = Math.max(0, to + 1 - bytes.length);
    return Math.min(to + 1, bytes.length);
  }

  private add(name: string, value: string): void {
    if (this.wanted.has(name) && !this.fields.has(name)) this.fields.set(name, value.slice(0, LONGEST_VALUE));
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
