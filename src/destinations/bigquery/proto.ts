// Rows as proto2 messages, written by hand so that no object is made for a row. Column n is field n + 1.
import { ByteReader } from '../../batch/byte-reader.ts';
import type { ByteWriter } from '../../batch/byte-writer.ts';
import type { Column } from '../../row/schema.ts';

const PROTO_TYPES = {
  STRING: 'TYPE_STRING',
  JSON: 'TYPE_STRING',
  BYTES: 'TYPE_BYTES',
  INT64: 'TYPE_INT64',
  TIMESTAMP: 'TYPE_INT64',
} as const;
const VARINT = 0;
const DELIMITED = 2;

/** Rows are kept as they lie in a request, each a value of `ProtoRows.serialized_rows`. */
export const ROW_TAG = delimitedTag(1);

export function delimitedTag(field: number): number {
  return (field << 3) | DELIMITED;
}

export function descriptorOf(columns: readonly Column[]): object {
  return {
    name: 'Row',
    field: columns.map(({ name, type, required }, index) => ({
      name,
      number: index + 1,
      type: PROTO_TYPES[type],
      label: required ? 'LABEL_REQUIRED' : 'LABEL_OPTIONAL',
    })),
  };
}

/** The number that comes before each value of the named column. */
export function tagOf(columns: readonly Column[], name: string): number {
  const index = columns.findIndex((column) => column.name === name);
  return ((index + 1) << 3) | (PROTO_TYPES[columns[index]!.type] === 'TYPE_INT64' ? VARINT : DELIMITED);
}

export function writeNumber(out: ByteWriter, tag: number, value: number): void {
  out.byte(tag);
  out.varint(value);
}

export function writeValue(out: ByteWriter, tag: number, value: number | string | Buffer | null): void {
  if (value === null) return;
  if (typeof value === 'number') return writeNumber(out, tag, value);
  out.varint(tag);
  out.varint(Buffer.byteLength(value));
  if (typeof value === 'string') out.text(value);
  else out.append(value);
}

export function varintBytes(value: number): number {
  return (((31 - Math.clz32(value | 1)) / 7) | 0) + 1;
}

/**
 * Starts a value whose length is not yet known. Write it, then pass the result to `endValue` with the same `room`.
 * That is a guess at the bytes that the length will take; if it is wrong, the value is moved.
 */
export function beginValue(out: ByteWriter, tag: number, room = 1): number {
  out.reserve(8);
  // No table here has the sixteen columns that would make a tag two bytes.
  out.buffer[out.length] = tag;
  return (out.length += 1 + room);
}

export function endValue(out: ByteWriter, start: number, room = 1): void {
  let size = out.length - start;
  const shift = varintBytes(size) - room;
  if (shift !== 0) {
    out.reserve(8);
    out.buffer.copyWithin(start + shift, start, out.length);
    out.length += shift;
  }
  const { buffer } = out;
  let at = start - room;
  for (; size > 127; size >>= 7) buffer[at++] = size | 128;
  buffer[at] = size;
}

/** The values that a row has, by column. */
export function readRow(columns: readonly Column[], row: Buffer): Map<string, number | Buffer> {
  const reader = new ByteReader(row);
  // Past ROW_TAG and the row's length.
  reader.varint();
  reader.varint();
  const values = new Map<string, number | Buffer>();
  while (!reader.done) {
    const tag = reader.varint();
    const value = reader.varint();
    values.set(columns[(tag >> 3) - 1]!.name, (tag & 7) === VARINT ? value : reader.bytes(value));
  }
  return values;
}
