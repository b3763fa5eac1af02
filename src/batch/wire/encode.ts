import { SOURCE_KINDS, type Batch } from '../batch.ts';
import { ByteWriter } from '../byte-writer.ts';
import { ContextChooser } from './contexts.ts';
import { Change, eachSection, NameFlag, Scratch, SECTIONS, valueOrder, type NewValues } from './layout.ts';
import { writeStamps } from './stamps.ts';
import { ValueWriter } from './value-writer.ts';

const out = eachSection(() => new ByteWriter());
const head = new ByteWriter();
// These live on, because V8 drops its compiled code when the last object of a class is collected.
const chooser = new ContextChooser(out.entries);
const valueWriter = new ValueWriter(out);
const scratch = {
  wireField: new Scratch(),
  ordinal: new Scratch(),
  pair: new Scratch(),
  field: new Scratch(),
  entry: new Scratch(),
  context: new Scratch(),
};

function typedFields({ fields, pairCount, pairField, pairIsJson }: Batch): Uint8Array {
  const isTyped = new Uint8Array(fields.length);
  for (let pair = 0; pair < pairCount; pair++) if (pairIsJson[pair] === 1) isTyped[pairField[pair]!] = 1;
  return isTyped;
}

/** Writes the names sorted, so that they look alike in every batch and in the dictionary. */
function writeNames(batch: Batch, isTyped: Uint8Array): { names: string[]; wireField: Int32Array } {
  const sorted = batch.fields.map((field, index) => ({ field, index }));
  sorted.sort((a, b) => Number(a.field.name > b.field.name) - Number(a.field.name < b.field.name));
  const rank = new Int32Array(sorted.length);
  sorted.forEach(({ field, index }, place) => {
    rank[index] = place;
    out.names.varint(
      Buffer.byteLength(field.name) * 4 + Number(field.trusted) * NameFlag.Trusted + isTyped[index]! * NameFlag.Typed,
    );
    out.names.text(field.name);
  });
  return {
    names: sorted.map(({ field }) => field.name),
    wireField: renumbered(batch.pairField, batch.pairCount, rank),
  };
}

function renumbered(pairField: Uint32Array, count: number, rank: Int32Array): Int32Array {
  const wireField = scratch.wireField.sized(count);
  for (let pair = 0; pair < count; pair++) wireField[pair] = rank[pairField[pair]!]!;
  return wireField;
}

function writeEntries(batch: Batch, latest: Int32Array, values: NewValues, pairOf: Int32Array): void {
  const { entries } = out;
  const ordinal = scratch.ordinal.sized(batch.pairCount).fill(-1, 0, batch.pairCount);
  const valueCounts = new Int32Array(latest.length);
  for (let entry = 0; entry < batch.entryCount; entry++) {
    const { number, shape, last } = chooser.choose(entry);
    const { changeCount, changedPlaces, changedPairs } = chooser;
    const maskAt = entries.length;
    entries.zeros((shape.length + 7) >> 3);
    for (let change = 0; change < changeCount; change++) {
      const place = changedPlaces[change]!;
      const pair = changedPairs[change]!;
      const field = shape[place]!;
      entries.buffer[maskAt + (place >> 3)]! |= 1 << (place & 7);
      if (ordinal[pair]! >= 0) {
        entries.varint(pair === latest[field] ? Change.Latest : Change.Earlier + ordinal[pair]!);
      } else {
        entries.byte(Change.New);
        ordinal[pair] = valueCounts[field]!++;
        pairOf[values.count] = pair;
        values.field[values.count] = field;
        values.entry[values.count] = entry;
        values.context[values.count++] = number;
      }
      last[place] = latest[field] = pair;
    }
  }
}

/** The batch's body before compression: a head, then each section. Valid until the next call. */
export function encodeBody(batch: Batch): Buffer[] {
  const writers = SECTIONS.map((section) => out[section]);
  for (const writer of [head, ...writers]) writer.length = 0;

  const isTyped = typedFields(batch);
  const { names, wireField } = writeNames(batch, isTyped);
  const latest = new Int32Array(names.length).fill(-1);
  chooser.load(batch, wireField, names, latest);
  const pairOf = scratch.pair.sized(batch.pairCount);
  const values: NewValues = {
    count: 0,
    field: scratch.field.sized(batch.pairCount),
    entry: scratch.entry.sized(batch.pairCount),
    context: scratch.context.sized(batch.pairCount),
  };
  writeEntries(batch, latest, values, pairOf);
  writeStamps(out, batch, batch.entryCount);
  valueWriter.writeAll(batch, isTyped, values, pairOf, valueOrder(values, names.length, chooser.count));

  head.varint(SOURCE_KINDS.indexOf(batch.source));
  head.varint(batch.entryCount);
  for (const writer of writers) head.varint(writer.length);
  return [head, ...writers].map((writer) => writer.written());
}
