import { DamagedError, type ByteReader } from '../byte-reader.ts';
import { BATCH_LIMIT } from '../limits.ts';
import { perItem } from './layout.ts';

/** Each shape's fields, at the items of the entry that gave it. */
export const shapeFields = perItem();
const dropped = new Int32Array(BATCH_LIMIT.entryFields);
const added = new Int32Array(BATCH_LIMIT.entryFields);

/** Returns how many. */
function readAscending(from: ByteReader, numbers: Int32Array, bound: number): number {
  let count = 0;
  for (let code, number = 0; (code = from.varint()) !== 0; numbers[count++] = number) {
    number += code - 1;
    if (number >= bound || count === numbers.length) throw new DamagedError('a shape is not valid');
  }
  return count;
}

/** Reads a shape into `shapeFields` from `start` on, and returns its size. */
export function readShape(
  from: ByteReader,
  previous: { readonly shapeAt: number; readonly size: number },
  fieldCount: number,
  start: number,
): number {
  const droppedCount = readAscending(from, dropped, previous.size);
  const addedCount = readAscending(from, added, fieldCount);
  let to = start;
  let nextDropped = 0;
  let nextAdded = 0;
  for (let place = 0; place < previous.size; place++) {
    const field = shapeFields[previous.shapeAt + place]!;
    while (nextAdded < addedCount && added[nextAdded]! < field) shapeFields[to++] = added[nextAdded++]!;
    if (nextDropped < droppedCount && dropped[nextDropped] === place) nextDropped++;
    else shapeFields[to++] = field;
  }
  while (nextAdded < addedCount) shapeFields[to++] = added[nextAdded++]!;
  return to - start;
}
