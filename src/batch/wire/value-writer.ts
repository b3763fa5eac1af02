import type { Batch } from '../batch.ts';
import { viewOf, type ByteWriter } from '../byte-writer.ts';
import * as layout from './layout.ts';
import { newValues } from './value-order.ts';
import { workspace } from './workspace.ts';

// V8 folds a module's own constants into the loops below, but looks an import up each time.
const { END_OF_TEXT, hasControlCode, HEX_RUN, Kind, MAX_DIFFERENCE, zigzag } = layout;
const { bytes, pairStart, pairEnd } = workspace;
const { valueField, valueEntry, order } = newValues;
const view = viewOf(bytes);

/** Below these, zstd does as well by itself. */
const MIN_SHARED_START = 8;
const MIN_HEX_RUN = 16;
const MIN_HEX_VALUE = 10;
const MAX_HEX_RUN = 510;
/** Numbers from here up may be times, in microseconds. */
const EARLIEST_TIME = 1e14;
const SECOND = 1e6;

const NOT_HEX = 255;
const NIBBLES = Uint8Array.from({ length: 256 }, (_, code) => '0123456789abcdef'.indexOf(String.fromCharCode(code)));

/** Tests four ASCII bytes at once. It may be wrong about others, so callers check. */
function looksHex(word: number): boolean {
  const digits = (word + 0x50505050) & ~(word + 0x46464646);
  const letters = (word + 0x1f1f1f1f) & ~(word + 0x19191919);
  return (~(digits | letters) & 0x80808080) === 0;
}

function isHex(word: number): boolean {
  return (word & 0x80808080) === 0 && looksHex(word);
}

/** The two bytes that four hex digits spell. */
function spelled(word: number): number {
  const nibbles = (word & 0x0f0f0f0f) + 9 * ((word >> 6) & 0x01010101);
  const pairs = (nibbles << 4) | (nibbles >> 8);
  return (pairs & 0xff) | ((pairs >> 8) & 0xff00);
}

/** Writes a batch's distinct values, each in the form that suits it, given the one before. */
export class ValueWriter {
  private batch!: Batch;
  private lastNumber = 0;
  private lastStart = 0;
  private lastEnd = 0;

  constructor(private readonly out: layout.Sections<ByteWriter>) {}

  /** The values must have been sorted. `isTyped` is by the batch's own field numbers. */
  writeAll(batch: Batch, isTyped: Uint8Array, valuePair: Int32Array, count: number): void {
    this.batch = batch;
    this.lastStart = this.lastEnd = 0;
    for (let i = 0, field = -1, saysType = false; i < count; i++) {
      const value = order[i]!;
      const pair = valuePair[value]!;
      if (valueField[value] !== field) {
        field = valueField[value]!;
        saysType = isTyped[batch.pairField[pair]!] === 1;
        this.lastNumber = 0;
      }
      if (saysType) this.out.kinds.byte(batch.pairIsJson[pair]!);
      this.write(pairStart[pair]!, pairEnd[pair]!, value);
    }
  }

  private write(start: number, end: number, value: number): void {
    const { out } = this;
    const number = this.parseNumber(start, end);
    if (number >= 0) this.writeNumber(number, valueEntry[value]!);
    else if (!this.writeText(start, end)) {
      out.kinds.byte(Kind.Raw);
      out.kinds.varint(end - start);
      out.text.copy(view, start, end);
    }
    this.lastStart = start;
    this.lastEnd = end;
  }

  /** The value, when printing it gives the same digits back; else -1. */
  private parseNumber(start: number, end: number): number {
    if (start === end || end - start > 16 || (bytes[start] === 48 && end - start > 1)) return -1;
    let number = 0;
    let at = start;
    for (; at + 4 <= end; at += 4) {
      const digits = view.getInt32(at, true) ^ 0x30303030;
      if (((digits | (digits + 0x06060606)) & 0xf0f0f0f0) !== 0) return -1;
      const pairs = (Math.imul(digits, 10) + (digits >> 8)) & 0x00ff00ff;
      number = number * 10_000 + ((pairs & 0xff) * 100 + (pairs >> 16));
    }
    for (; at < end; at++) {
      const digit = bytes[at]! - 48;
      if (digit < 0 || digit > 9) return -1;
      number = number * 10 + digit;
    }
    return number < 2 * MAX_DIFFERENCE ? number : -1;
  }

  private writeNumber(number: number, entry: number): void {
    const { batch, out } = this;
    const step = number - this.lastNumber;
    const isTime = number >= EARLIEST_TIME;
    const clock = isTime ? batch.realtime[entry]! : batch.monotonic[entry]!;
    let kind: number = isTime ? Kind.RealtimeLag : Kind.MonotonicLag;
    let lag = clock - number;
    // A small number that happens to be near the uptime is still better as a step.
    const useLag = isTime
      ? Math.abs(lag) < 2 * Math.abs(step)
      : Math.abs(step) > 1000 && Math.abs(lag) < Math.abs(step);
    if (isTime && Math.round(number / 1000) * 1000 === number) {
      kind = Kind.MillisecondLag;
      lag = (clock - (clock % 1000) - number) / 1000;
    }
    if (useLag && Math.abs(lag) < (isTime ? MAX_DIFFERENCE : 60 * SECOND)) {
      out.kinds.byte(kind);
      out.lags.varint(zigzag(lag));
    } else {
      out.kinds.byte(Kind.Step);
      out.steps.varint(zigzag(step));
    }
    this.lastNumber = number;
  }

  private sharedStart(start: number, end: number): number {
    const { lastStart } = this;
    const most = Math.min(end - start, this.lastEnd - lastStart);
    let size = 0;
    while (size + 4 <= most && view.getInt32(start + size, true) === view.getInt32(lastStart + size, true)) size += 4;
    while (size < most && bytes[start + size] === bytes[lastStart + size]) size++;
    return size < MIN_SHARED_START ? 0 : size;
  }

  /** False, with nothing written, when the value holds one of the text section's two control codes. */
  private writeText(start: number, end: number): boolean {
    const { text, packed, kinds } = this.out;
    const shared = this.sharedStart(start, end);
    const packedLength = packed.length;
    text.reserve(end - start + 1);
    const { view: target, buffer } = text;
    let to = text.length;
    let at = start + shared;
    // Hex runs are sought from here, so that none is measured twice.
    let unsought = at;
    let plain = true;
    for (; at + 8 <= end; at += 8, to += 8) {
      const low = view.getInt32(at, true);
      const high = view.getInt32(at + 4, true);
      if (hasControlCode(low) || hasControlCode(high)) plain = false;
      target.setInt32(to, low, true);
      target.setInt32(to + 4, high, true);
      if (at < unsought || !looksHex(low) || !looksHex(high)) continue;

      let from = at;
      while (from > unsought && NIBBLES[bytes[from - 1]!] !== NOT_HEX) from--;
      const limit = Math.min(end, from + MAX_HEX_RUN);
      unsought = at;
      while (unsought + 4 <= limit && isHex(view.getInt32(unsought, true))) unsought += 4;
      while (unsought < limit && NIBBLES[bytes[unsought]!] !== NOT_HEX) unsought++;
      const size = (Math.min(unsought, limit) - from) & ~1;
      if (size < (size === end - start ? MIN_HEX_VALUE : MIN_HEX_RUN)) continue;

      this.pack(from, size);
      to -= at - from;
      buffer[to] = HEX_RUN;
      buffer[to + 1] = size / 2;
      unsought = from + size;
      // The loop's own step adds eight to both.
      at = unsought - 8;
      to += 2 - 8;
    }
    for (; at < end; at++) if ((buffer[to++] = bytes[at]!) <= HEX_RUN) plain = false;
    if (!plain) {
      packed.length = packedLength;
      return false;
    }
    buffer[to] = END_OF_TEXT;
    text.length = to + 1;
    kinds.varint(Kind.Text + shared);
    return true;
  }

  private pack(from: number, size: number): void {
    const { packed } = this.out;
    packed.reserve(size / 2);
    const { view: target, length: to } = packed;
    // The last word may overlap the one before.
    for (let at = 0; at < size - 4; at += 4)
      target.setUint16(to + (at >> 1), spelled(view.getInt32(from + at, true)), true);
    target.setUint16(to + (size >> 1) - 2, spelled(view.getInt32(from + size - 4, true)), true);
    packed.length = to + (size >> 1);
  }
}
