/** Hot loops write whole words, and may go this far past the room that they asked for. */
const SLACK = 32;

/** The four digits of each number below 10,000, as one word. */
const QUADS = Int32Array.from({ length: 10_000 }, (_, n) =>
  [1000, 100, 10, 1].reduce((word, unit, place) => word | ((48 + (Math.floor(n / unit) % 10)) << (8 * place)), 0),
);

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** Each byte's two hex digits. */
export const HEX_PAIRS = viewOf(
  Buffer.from(Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)).toString('hex')),
);

/** Bytes that are written often. */
export interface Literal {
  readonly view: DataView;
  readonly size: number;
}

export function literal(content: string | Buffer): Literal {
  const bytes = Buffer.from(content);
  return { view: viewOf(bytes), size: bytes.length };
}

/** For eight bytes or more, from both ends inward. False when they spell a NaN, whose bits might change on the way. */
function copyAsDoubles(from: DataView, start: number, end: number, to: DataView, shift: number): boolean {
  for (let low = start, high = end - 8; low < high + 8; low += 8, high -= 8) {
    const first = from.getFloat64(low, true);
    const last = from.getFloat64(high, true);
    if (Number.isNaN(first) || Number.isNaN(last)) return false;
    to.setFloat64(low + shift, first, true);
    to.setFloat64(high + shift, last, true);
  }
  return true;
}

/** A growing buffer for hot loops. Every method makes its own room. */
export class ByteWriter {
  buffer: Buffer;
  view: DataView;
  length = 0;
  /** The length that there is room for. */
  private limit: number;

  /** Given a buffer, it writes there until that is full. */
  constructor(room: number | Buffer = 256) {
    this.buffer = typeof room === 'number' ? Buffer.allocUnsafeSlow(room) : room;
    this.view = viewOf(this.buffer);
    this.limit = this.buffer.length - SLACK;
  }

  reserve(size: number): void {
    if (this.length + size > this.limit) this.grow(size);
  }

  private grow(size: number): void {
    const old = this.buffer;
    this.buffer = Buffer.allocUnsafeSlow(Math.max(old.length * 2, this.length + size + SLACK));
    this.view = viewOf(this.buffer);
    this.limit = this.buffer.length - SLACK;
    old.copy(this.buffer, 0, 0, this.length);
  }

  byte(value: number): void {
    this.reserve(1);
    this.buffer[this.length++] = value;
  }

  zeros(size: number): void {
    this.reserve(size);
    for (let at = 0; at < size; at += 8) this.view.setFloat64(this.length + at, 0);
    this.length += size;
  }

  /** Seven bits a byte, low bits first, for any safe integer from zero up. */
  varint(value: number): void {
    this.reserve(8);
    const { buffer } = this;
    let at = this.length;
    if (value > 0x7fffffff) {
      // The low 28 bits, after which the rest is a small integer.
      for (let low = value & 0xfffffff, i = 0; i < 4; i++, low >>= 7) buffer[at++] = low | 128;
      value = Math.floor(value / 2 ** 28);
    }
    let small = value | 0;
    for (; small > 127; small >>= 7) buffer[at++] = small | 128;
    buffer[at] = small;
    this.length = at + 1;
  }

  /** The digits of a safe integer from zero up, padded with zeros to `width`, which is at most 8. */
  decimal(value: number, width = 1): void {
    this.reserve(16);
    if (value < 1e8) return this.upToEightDigits(value | 0, width);
    const nearest = Math.floor(value / 1e8);
    // The division may round up.
    const high = nearest * 1e8 > value ? nearest - 1 : nearest;
    this.upToEightDigits(high | 0, 1);
    this.upToEightDigits((value - high * 1e8) | 0, 8);
  }

  private upToEightDigits(value: number, width: number): void {
    const hasTwoQuads = value >= 10_000 || width > 4;
    const first = hasTwoQuads ? (value / 10_000) | 0 : value;
    const digits = Math.max(first < 100 ? (first < 10 ? 1 : 2) : first < 1000 ? 3 : 4, hasTwoQuads ? width - 4 : width);
    this.view.setInt32(this.length, QUADS[first]! >> (32 - 8 * digits), true);
    this.length += digits;
    if (!hasTwoQuads) return;
    this.view.setInt32(this.length, QUADS[value - first * 10_000]!, true);
    this.length += 4;
  }

  literal({ view, size }: Literal): void {
    this.copy(view, 0, size);
  }

  /** Faster than `text` for short strings. */
  ascii(text: string): void {
    this.reserve(text.length);
    for (let i = 0; i < text.length; i++) this.buffer[this.length + i] = text.charCodeAt(i);
    this.length += text.length;
  }

  text(text: string): void {
    this.reserve(Buffer.byteLength(text));
    this.length += this.buffer.write(text, this.length);
  }

  append(bytes: Uint8Array): void {
    this.reserve(bytes.length);
    this.buffer.set(bytes, this.length);
    this.length += bytes.length;
  }

  /** For short runs a loop beats Buffer.copy, which allocates and leaves JavaScript. */
  copy(from: DataView, start: number, end: number): void {
    const size = end - start;
    this.reserve(size);
    const { view } = this;
    const shift = this.length - start;
    if (size < 4) {
      for (let at = start; at < end; at++) view.setUint8(at + shift, from.getUint8(at));
    } else if (size <= 8) {
      const first = from.getInt32(start, true);
      const last = from.getInt32(end - 4, true);
      view.setInt32(start + shift, first, true);
      view.setInt32(end - 4 + shift, last, true);
    } else if (size > 160 || !copyAsDoubles(from, start, end, view, shift)) {
      this.buffer.set(new Uint8Array(from.buffer, from.byteOffset + start, size), this.length);
    }
    this.length += size;
  }

  /** What was written, until the next write. */
  written(): Buffer {
    return this.buffer.subarray(0, this.length);
  }

  /** A copy of what was written; the writer starts again. */
  take(): Buffer {
    const copy = Buffer.from(this.written());
    this.length = 0;
    return copy;
  }
}
