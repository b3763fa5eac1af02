import { SOURCE_KINDS, type Batch } from '../batch.ts';
import { ByteWriter } from '../byte-writer.ts';
import { ContextChooser, places } from './contexts.ts';
import { Change, eachSection, NameFlag, perPair, SECTIONS } from './layout.ts';
import { writeStamps } from './stamps.ts';
import { newValues, sortValues } from './value-order.ts';
import { ValueWriter } from './value-writer.ts';
import { loadWorkspace, workspace } from './workspace.ts';

const out = eachSection(() => new ByteWriter());
const head = new ByteWriter();
// These live on, because V8 drops its compiled code when the last object of a class is collected.
const chooser = new ContextChooser(out.entries);
const valueWriter = new ValueWriter(out);

const { New, Latest, Earlier } = Change;
const { latest } = workspace;
const { slotAt, fieldAt, pairAt, changed } = places;
const { valueField, valueEntry, valueContext } = newValues;
const valuePair = perPair();
/** For each pair, its number among its field's values, or -1; and for each field, how many it has so far. */
const ordinal = perPair();
const valueCounts = perPair();

function typedFields({ fields, pairCount, pairField, pairIsJson }: Batch): Uint8Array {
  const isTyped = new Uint8Array(fields.length);
  for (let pair = 0; pair < pairCount; pair++) if (pairIsJson[pair] === 1) isTyped[pairField[pair]!] = 1;
  return isTyped;
}

/** Writes the names sorted, so that they look alike in every batch and in the dictionary. */
function writeNames(batch: Batch, isTyped: Uint8Array): { names: string[]; rank: Int32Array } {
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
  return { names: sorted.map(({ field }) => field.name), rank };
}

/** Returns the number of values. */
function writeEntries({ entryCount, entryEnd }: Batch): number {
  const { entries } = out;
  let values = 0;
  for (let entry = 0, start = 0; entry < entryCount; start = entryEnd[entry++]! | 0) {
    const { number, first, size } = chooser.choose(start, entryEnd[entry]! | 0);
    const maskAt = entries.length;
    entries.zeros((size + 7) >> 3);
    for (let change = 0; change < chooser.changeCount; change++) {
      const place = changed[change]!;
      const pair = chooser.slots.pairIn(slotAt[place]!);
      const field = fieldAt[place]!;
      entries.buffer[maskAt + ((place - first) >> 3)]! |= 1 << ((place - first) & 7);
      if (ordinal[pair]! >= 0) {
        entries.varint(pair === latest[field] ? Latest : Earlier + ordinal[pair]!);
      } else {
        entries.byte(New);
        ordinal[pair] = valueCounts[field]!++;
        valuePair[values] = pair;
        valueField[values] = field;
        valueEntry[values] = entry;
        valueContext[values++] = number;
      }
      pairAt[place] = latest[field] = pair;
    }
  }
  return values;
}

/** The batch's body before compression: a head, then each section. Valid until the next call. */
export function encodeBody(batch: Batch): Buffer[] {
  const writers = SECTIONS.map((section) => out[section]);
  for (const writer of [head, ...writers]) writer.length = 0;

  const isTyped = typedFields(batch);
  const { names, rank } = writeNames(batch, isTyped);
  loadWorkspace(batch, rank);
  chooser.load(names);
  ordinal.fill(-1, 0, batch.pairCount);
  valueCounts.fill(0, 0, names.length);
  const valueCount = writeEntries(batch);
  writeStamps(out, batch, batch.entryCount);
  sortValues(valueCount, names.length, chooser.count);
  valueWriter.writeAll(batch, isTyped, valuePair, valueCount);

  head.varint(SOURCE_KINDS.indexOf(batch.source));
  head.varint(batch.entryCount);
  for (const writer of writers) head.varint(writer.length);
  return [head, ...writers].map((writer) => writer.written());
}
