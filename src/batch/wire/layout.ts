// What the encoder and decoder share. docs/wire-format.md describes the format.

export function eachSection<T>(make: () => T): Sections<T> {
  // prettier-ignore
  return {
    names: make(), text: make(), entries: make(), kinds: make(), clocks: make(),
    timeHigh: make(), steps: make(), lags: make(), timeLow: make(), packed: make(),
  };
}

/** The streams of a batch. Like data stays together, so that zstd finds it alike. */
export type Sections<T> = Record<
  'names' | 'text' | 'entries' | 'kinds' | 'clocks' | 'timeHigh' | 'steps' | 'lags' | 'timeLow' | 'packed',
  T
>;

/** Their order on the wire. */
export const SECTIONS = Object.keys(eachSection(() => 0)) as (keyof Sections<unknown>)[];

/** Added to a name's length times four. Each new value of a typed field starts by saying whether it is JSON. */
export const NameFlag = { Trusted: 1, Typed: 2 } as const;

/** How a new value is written. */
export const Kind = {
  /** A length, then the bytes as they are. */
  Raw: 0,
  /** A decimal number, as its difference from the last number in its field, ... */
  Step: 1,
  /** ... from the entry's realtime, in microseconds or in whole milliseconds, ... */
  RealtimeLag: 2,
  MillisecondLag: 3,
  /** ... or from the entry's monotonic time. */
  MonotonicLag: 4,
  /** This and above: text whose first `kind - Text` bytes are those of the value before it. */
  Text: 5,
} as const;

/** In the text section: the end of a value, and a run of hex digits whose bytes are in the packed section. */
export const END_OF_TEXT = 0;
export const HEX_RUN = 1;

/** What follows a set bit in an entry's mask. Codes from `Earlier` up number the field's values in order of first use. */
export const Change = { New: 0, Latest: 1, Earlier: 2 } as const;

/** Differences are kept within this, so that their zigzag form is a safe integer. */
export const MAX_DIFFERENCE = 2 ** 51;

export function zigzag(value: number): number {
  return value < 0 ? -2 * value - 1 : 2 * value;
}

export function unzigzag(value: number): number {
  return value & 1 ? -(value + 1) / 2 : value / 2;
}

export function hasControlCode(word: number): boolean {
  return ((word - 0x02020202) & ~word & 0x80808080) !== 0;
}

/** A typed array that is kept between batches. Its content does not survive growing. */
export class Scratch {
  private array = new Int32Array(0);

  sized(length: number): Int32Array {
    if (this.array.length < length) this.array = new Int32Array(length + (length >> 2));
    return this.array;
  }
}

/** The values of a batch in order of first use, each with its field and the entry and context that first used it. */
export interface NewValues {
  count: number;
  readonly field: Int32Array | Uint32Array;
  readonly entry: Int32Array;
  readonly context: Int32Array;
}

const scratch = { order: new Scratch(), halfway: new Scratch(), fields: new Scratch(), starts: new Scratch() };

/**
 * The order in which values are written: by field, then by context, so that each follows one like it.
 * It is two counting sorts, and the first takes the fields along so that the second reads in order.
 */
export function valueOrder({ count, field, context }: NewValues, fieldCount: number, contextCount: number): Int32Array {
  const order = scratch.order.sized(count);
  const halfway = scratch.halfway.sized(count);
  const fields = scratch.fields.sized(count);
  // Those of the fields come first, then those of the contexts.
  const starts = scratch.starts.sized(fieldCount + contextCount).fill(0, 0, fieldCount + contextCount);
  for (let i = 0; i < count; i++) {
    starts[field[i]!]!++;
    starts[fieldCount + context[i]!]!++;
  }
  for (let bucket = 0, start = 0; bucket < fieldCount + contextCount; bucket++) {
    if (bucket === fieldCount) start = 0;
    const size = starts[bucket]!;
    starts[bucket] = start;
    start += size;
  }
  for (let i = 0; i < count; i++) {
    const to = starts[fieldCount + context[i]!]!++;
    halfway[to] = i;
    fields[to] = field[i]!;
  }
  for (let i = 0; i < count; i++) order[starts[fields[i]!]!++] = halfway[i]!;
  return order;
}
