export const SOURCE_KINDS = ['journal', 'journalcast', 'syslog', 'exec', 'ingest'] as const;
export type SourceKind = (typeof SOURCE_KINDS)[number];

/** The source decides trust, once. A name may occur both trusted and untrusted. */
export interface Field {
  readonly name: string;
  readonly trusted: boolean;
}

/** Groups of entries that have the same fields in the same order, and mostly the same values. */
export interface Likeness {
  readonly groupOf: Int32Array;
  readonly groups: readonly { readonly entries: number; readonly firstItem: number }[];
  /** For the items of a group's first entry: 0 where all of the group have that pair. */
  readonly varies: Uint8Array;
}

/**
 * Entries as a table of distinct field-value pairs, so that work is done once a pair, on bytes.
 * The arrays may be longer than the counts say, and a source may reuse them for its next batch.
 */
export interface Batch {
  readonly source: SourceKind;
  /** Pub/Sub's clock, in microseconds. */
  readonly published: number | null;
  /** Each entry's, in a batch of restored rows that came in several messages. Use `publishedOf`. */
  readonly publishedEach?: Float64Array;
  /** The verified key of the sender. */
  readonly signer: string | null;

  readonly fields: readonly Field[];
  readonly bytes: Buffer;
  /** The size of all entries' names and values, with each pair counted at every use. */
  readonly expandedBytes: number;

  /** Pair `p` gives `fields[pairField[p]]` the value `bytes[pairStart[p]..pairEnd[p]]`. */
  readonly pairCount: number;
  readonly pairField: Uint32Array;
  readonly pairStart: Uint32Array;
  readonly pairEnd: Uint32Array;
  /** 1 where the value is JSON text, which keeps its type in the row. */
  readonly pairIsJson: Uint8Array;

  /** Entry `e` has the pairs `items[firstItem(batch, e)..entryEnd[e]]`. */
  readonly entryCount: number;
  readonly items: Uint32Array;
  readonly entryEnd: Uint32Array;
  /** Microseconds since 1970, microseconds since boot, and the number within the entry's `__SEQNUM_ID`. */
  readonly realtime: Float64Array;
  readonly monotonic: Float64Array;
  readonly seqnum: Float64Array;
  /** Where the source knows it for nothing. It only saves work. */
  readonly likeness?: Likeness;
}

/** Every batch is made here. V8 gives each spread object a shape of its own, which throws away the compiled loops. */
export function makeBatch(parts: Batch): Batch {
  const { source, published, signer, fields, bytes, expandedBytes, pairCount, pairField, pairStart, pairEnd } = parts;
  const { pairIsJson, entryCount, items, entryEnd, realtime, monotonic, seqnum, publishedEach, likeness } = parts;
  // prettier-ignore
  return {
    source, published, signer, fields, bytes, expandedBytes, pairCount, pairField, pairStart, pairEnd,
    pairIsJson, entryCount, items, entryEnd, realtime, monotonic, seqnum, publishedEach, likeness,
  };
}

export function publishedOf(batch: Pick<Batch, 'published' | 'publishedEach'>, entry: number): number | null {
  return batch.publishedEach ? batch.publishedEach[entry]! : batch.published;
}

export function firstItem(batch: Batch, entry: number): number {
  return entry === 0 ? 0 : batch.entryEnd[entry - 1]!;
}

export function pairValue(batch: Batch, pair: number): Buffer {
  return batch.bytes.subarray(batch.pairStart[pair], batch.pairEnd[pair]);
}

/** The field's number, or -1. */
export function findField(batch: Batch, name: string, trusted: boolean): number {
  return batch.fields.findIndex((field) => field.name === name && field.trusted === trusted);
}

/** The entry's first pair of that field, or -1. */
export function findPair(batch: Batch, entry: number, field: number): number {
  for (let item = firstItem(batch, entry); item < batch.entryEnd[entry]!; item++) {
    const pair = batch.items[item]!;
    if (batch.pairField[pair] === field) return pair;
  }
  return -1;
}

/** For one-off look-ups; loops find the field once and call `findPair`. */
export function textOf(batch: Batch, entry: number, name: string, trusted: boolean): string | undefined {
  const pair = findPair(batch, entry, findField(batch, name, trusted));
  return pair < 0 ? undefined : pairValue(batch, pair).toString();
}
