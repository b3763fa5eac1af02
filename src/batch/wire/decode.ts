import { makeBatch, SOURCE_KINDS, type Batch, type Field } from '../batch.ts';
import { ByteReader, DamagedError } from '../byte-reader.ts';
import { ByteWriter } from '../byte-writer.ts';
import { BATCH_LIMIT } from '../limits.ts';
import { textIn } from '../short-text.ts';
import { Change, eachSection, NameFlag, perPair, SECTIONS } from './layout.ts';
import * as shapes from './shape-reader.ts';
import { readStamps } from './stamps.ts';
import { newValues, sortValues } from './value-order.ts';
import { ValueReader } from './value-reader.ts';

interface Context {
  /** Its run in `shapeFields`. */
  readonly shapeAt: number;
  readonly size: number;
  /** Where in `items` its remembered values are: those of its last entry. */
  lastAt: number;
  readonly firstItem: number;
  entries: number;
}

/** No pair has this number. */
const NEVER_GIVEN = BATCH_LIMIT.pairs;

// Sized for the limits, once. Pages that no batch reaches cost no memory.
const bytes = new ByteWriter(1 << 16);
const arrays = {
  pairField: new Uint32Array(BATCH_LIMIT.pairs),
  pairStart: new Uint32Array(BATCH_LIMIT.pairs),
  pairEnd: new Uint32Array(BATCH_LIMIT.pairs),
  pairIsJson: new Uint8Array(BATCH_LIMIT.pairs),
  items: new Uint32Array(BATCH_LIMIT.items),
  entryEnd: new Uint32Array(BATCH_LIMIT.entries),
  realtime: new Float64Array(BATCH_LIMIT.entries),
  monotonic: new Float64Array(BATCH_LIMIT.entries),
  seqnum: new Float64Array(BATCH_LIMIT.entries),
};
const valueReader = new ValueReader(bytes, arrays);
const groupOf = new Int32Array(BATCH_LIMIT.entries);
const varies = new Uint8Array(BATCH_LIMIT.items);
const isTyped = new Uint8Array(BATCH_LIMIT.pairs);
const nameSize = new Uint16Array(BATCH_LIMIT.pairs);
/** With its name. */
const pairSize = perPair();
const { valueField, valueEntry, valueContext, order } = newValues;
const { shapeFields, readShape } = shapes;
const { New, Latest, Earlier } = Change;
const latest = perPair();
/** Each field's values in order of first use: a run in `used`, which moves to twice the room when it is full. */
const used = new Int32Array(4 * BATCH_LIMIT.pairs);
const usedAt = perPair();
const usedCount = perPair();
let usedEnd = 0;
let valueCount = 0;

function readNames(names: ByteReader): Field[] {
  const fields: Field[] = [];
  while (!names.done) {
    const code = names.below(4 * BATCH_LIMIT.nameBytes);
    if (fields.length === BATCH_LIMIT.pairs) throw new DamagedError('its list of names is not valid');
    const start = names.skip(code >> 2);
    isTyped[fields.length] = code & NameFlag.Typed;
    const name = textIn(names.buffer, start, names.at);
    nameSize[fields.length] = name.length;
    fields.push({ name, trusted: (code & NameFlag.Trusted) !== 0 });
  }
  return fields;
}

/** Fills `items` and `newValues`. */
function readEntries(from: ByteReader, entryCount: number, fieldCount: number): Context[] {
  const { items, entryEnd } = arrays;
  const contexts: Context[] = [];
  let context: Context = { shapeAt: 0, size: 0, lastAt: 0, firstItem: 0, entries: 0 };
  latest.fill(NEVER_GIVEN, 0, fieldCount);
  usedCount.fill(0, 0, fieldCount);
  usedEnd = valueCount = 0;
  for (let entry = 0, at = 0; entry < entryCount; entry++) {
    let number = from.below(contexts.length + 1) - 1;
    if (number < 0) {
      const sibling = from.below(contexts.length + 1) - 1;
      number = contexts.length;
      const base = sibling < 0 ? undefined : contexts[sibling];
      const size = base?.size ?? readShape(from, context, fieldCount, at);
      contexts.push({ shapeAt: base?.shapeAt ?? at, size, lastAt: base?.lastAt ?? at, firstItem: at, entries: 0 });
    }
    context = contexts[number]!;
    const { shapeAt, size, lastAt, firstItem } = context;
    if (at + size > BATCH_LIMIT.items) throw new DamagedError(`it has over ${BATCH_LIMIT.items} fields`);
    const isNewShape = lastAt === at;
    if (isNewShape)
      for (let place = 0; place < size; place++) items[at + place] = latest[shapeFields[shapeAt + place]!]!;
    else items.copyWithin(at, lastAt, lastAt + size);

    for (let first = 0, maskAt = from.skip((size + 7) >> 3); first < size; first += 8) {
      for (let mask = from.buffer[maskAt++]!; mask !== 0; mask &= mask - 1) {
        const place = first + 31 - Math.clz32(mask & -mask);
        if (place >= size) break;
        const field = shapeFields[shapeAt + place]!;
        const change = from.below(Earlier + usedCount[field]!);
        if (change === New) latest[field] = addValue(field, entry, number);
        else if (change !== Latest) latest[field] = used[usedAt[field]! + change - Earlier]!;
        items[at + place] = latest[field]!;
        varies[firstItem + place] = 1;
      }
    }
    for (let item = at; isNewShape && item < at + size; item++)
      if (items[item] === NEVER_GIVEN) throw new DamagedError('an entry repeats a value that was never given');
    if (context.entries++ === 0) for (let item = at; item < at + size; item++) varies[item] = 0;
    context.lastAt = at;
    groupOf[entry] = number;
    entryEnd[entry] = at += size;
  }
  return contexts;
}

function addValue(field: number, entry: number, context: number): number {
  if (valueCount === BATCH_LIMIT.pairs) throw new DamagedError(`it has over ${BATCH_LIMIT.pairs} values`);
  arrays.pairField[valueCount] = valueField[valueCount] = field;
  valueEntry[valueCount] = entry;
  valueContext[valueCount] = context;
  const count = usedCount[field]!++;
  if ((count & (count - 1)) === 0) {
    for (let i = 0; i < count; i++) used[usedEnd + i] = used[usedAt[field]! + i]!;
    usedAt[field] = usedEnd;
    usedEnd += 2 * count || 1;
  }
  used[usedAt[field]! + count] = valueCount;
  return valueCount++;
}

function readValues(kinds: ByteReader): void {
  const { pairField, pairIsJson, pairStart, pairEnd } = arrays;
  for (let i = 0; i < valueCount; i++) {
    const pair = order[i]!;
    const field = pairField[pair]!;
    const entry = valueEntry[pair]!;
    const start = (pairStart[pair] = bytes.length);
    pairIsJson[pair] = isTyped[field] ? kinds.below(2) : 0;
    valueReader.read(field, entry);
    pairEnd[pair] = bytes.length;
    pairSize[pair] = nameSize[field]! + bytes.length - start;
  }
}

/** A few bytes can name one large value many times, and rows would spell it out each time. */
function expandedSize(itemCount: number): number {
  const { items } = arrays;
  let size = 0;
  for (let item = 0; item < itemCount && size <= BATCH_LIMIT.expandedBytes; item++) size += pairSize[items[item]!]!;
  if (size > BATCH_LIMIT.expandedBytes) throw new DamagedError(`its entries exceed ${BATCH_LIMIT.expandedBytes} bytes`);
  return size;
}

/** Reads a decompressed body, or throws DamagedError. The batch is valid until the next call. */
export function decodeBody(body: Buffer, delivery: Pick<Batch, 'published' | 'signer'>): Batch {
  const head = new ByteReader(body);
  const source = SOURCE_KINDS[head.below(SOURCE_KINDS.length)]!;
  const entryCount = head.below(BATCH_LIMIT.entries + 1);
  const sizes = SECTIONS.map(() => head.varint());
  const from = eachSection(() => new ByteReader(head.bytes(sizes.shift()!)));

  const fields = readNames(from.names);
  const groups = readEntries(from.entries, entryCount, fields.length);
  readStamps(from, arrays, entryCount);
  valueReader.load(from);
  sortValues(valueCount, fields.length, groups.length);
  readValues(from.kinds);
  if (![head, ...Object.values(from)].every((reader) => reader.done)) throw new DamagedError('it has bytes left over');
  const expandedBytes = expandedSize(arrays.entryEnd[entryCount - 1] ?? 0);
  const { pairField, pairStart, pairEnd, pairIsJson, items, entryEnd, realtime, monotonic, seqnum } = arrays;
  const { published, signer } = delivery;
  // prettier-ignore
  return makeBatch({
    source, published, signer, fields, bytes: bytes.written(), expandedBytes, pairCount: valueCount,
    pairField, pairStart, pairEnd, pairIsJson, entryCount, items, entryEnd, realtime, monotonic, seqnum,
    likeness: { groupOf, groups, varies },
  });
}
