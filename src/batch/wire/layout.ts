// What the encoder and decoder share. docs/wire-format.md describes the format.
import { BATCH_LIMIT } from '../limits.ts';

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

export const perPair = (): Int32Array => new Int32Array(BATCH_LIMIT.pairs);
export const perItem = (): Int32Array => new Int32Array(BATCH_LIMIT.items);

export function hasControlCode(word: number): boolean {
  return ((word - 0x02020202) & ~word & 0x80808080) !== 0;
}
