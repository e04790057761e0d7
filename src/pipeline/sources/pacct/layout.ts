import type { LogRecord } from '../../../model/record.ts';

export const RECORD_BYTES = 64;
const BIG_ENDIAN = 0x80;
/** Some thread ended through the signal path, which also happens to the siblings in an ordinary exit. */
const SIGNALLED = 0x10;
const TICKS_PER_SECOND = 100;
/** A 32-bit float counts exactly up to here. */
const EXACT_TICKS = 2 ** 24;

/** A cursor over accounting records of version 2 or 3, which decodes only the fields asked for. */
export class AccountingCursor {
  at = 0;
  private readonly bytes: Buffer;
  private readonly view: DataView;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  get version(): number {
    return this.view.getUint8(this.at + 1) & ~BIG_ENDIAN;
  }

  get isValid(): boolean {
    return this.version === 3 || this.version === 2;
  }

  /** Version 2 has none. */
  get pid(): number | undefined {
    return this.version === 3 ? this.word(16) : undefined;
  }

  get status(): number {
    return this.word(this.version === 3 ? 4 : 32);
  }

  /** The start of the second in which it ended. */
  get endTime(): number {
    return (this.word(this.version === 3 ? 24 : 8) + Math.floor(this.elapsedTicks / TICKS_PER_SECOND)) * 1000;
  }

  /** Moves over the records of the commonest layout that cannot have this pid, and stays on the last. */
  skipToPid(pid: number, end: number): void {
    const { bytes } = this;
    const [last, lowest] = [end - RECORD_BYTES, pid & 0xff];
    let { at } = this;
    // One byte of the pid is cheaper to compare, and the caller checks the rest.
    while (at < last && bytes[at + 1] === 3 && bytes[at + 16] !== lowest) at += RECORD_BYTES;
    this.at = at;
  }

  /** Whether its name is these bytes, which must end in a zero. */
  isNamed(name: Buffer): boolean {
    const start = this.commOffset;
    return this.bytes[start] === name[0] && name.compare(this.bytes, start, start + name.length) === 0;
  }

  toRecord(fileName: string, index: number): LogRecord {
    const { pid, endTime, elapsedTicks } = this;
    const comm = this.bytes.toString('utf8', this.commOffset, this.commOffset + 16).split('\0', 1)[0];
    const identity =
      pid === undefined ? `uid=${this.word(56)}` : `pid=${pid} ppid=${this.word(20)} uid=${this.word(8)}`;
    const rounding =
      elapsedTicks > EXACT_TICKS ? 1000 * Math.ceil(elapsedTicks / EXACT_TICKS / TICKS_PER_SECOND) : 0;
    return {
      source: 'pacct',
      location: `${fileName}, record ${index + 1}`,
      text: `${identity} status=${this.status} ${this.view.getUint8(this.at) & SIGNALLED ? 'AXSIG ' : ''}elapsed_ms=${Math.round(elapsedTicks * 10)} comm=${comm}`,
      writer: 'pacct',
      time: { earliest: endTime - rounding, latest: endTime + 999 + rounding },
      order: endTime * 1000 + (index % 1e6),
    };
  }

  private get commOffset(): number {
    return this.at + (this.version === 3 ? 48 : 36);
  }

  private get elapsedTicks(): number {
    if (this.version === 3) {
      const ticks = this.view.getFloat32(this.at + 28, this.isLittleEndian);
      return ticks >= 0 && ticks < 1e12 ? ticks : 0;
    }
    // 24 bits: a 5-bit exponent, and a mantissa whose leading 1 is implied.
    const packed =
      (this.view.getUint8(this.at + 53) << 16) | this.view.getUint16(this.at + 54, this.isLittleEndian);
    const [exponent, mantissa] = [packed >> 19, packed & 0x7ffff];
    const ticks = exponent === 0 ? mantissa : (mantissa + 0x80000) * 2 ** (exponent - 1);
    return Math.min(
      1e12,
      (ticks * TICKS_PER_SECOND) /
        (this.view.getUint16(this.at + 30, this.isLittleEndian) || TICKS_PER_SECOND),
    );
  }

  private get isLittleEndian(): boolean {
    return (this.view.getUint8(this.at + 1) & BIG_ENDIAN) === 0;
  }

  private word(offset: number): number {
    return this.view.getUint32(this.at + offset, this.isLittleEndian);
  }
}
