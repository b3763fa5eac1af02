import { firstItem, makeBatch, type Batch, type Field } from './batch.ts';
import { ByteWriter, viewOf } from './byte-writer.ts';

/** What becomes of a pair: a new value, or none. `note` is the trusted field that names it in the entry. */
export interface Edit {
  readonly value: Buffer | null;
  readonly note: Field;
}

const UNSEEN = -2;
const NONE = -1;

/**
 * The entries that `keep` accepts, with `edit` applied once to each of their pairs.
 * Nothing else of the batch comes along, not even a name.
 */
export function rewriteBatch(
  batch: Batch,
  keep: (entry: number) => boolean,
  edit: (pair: number) => Edit | undefined,
): Batch {
  const source = viewOf(batch.bytes);
  const bytes = new ByteWriter(batch.bytes.length + 256);
  const fieldNumbers = new Map<Field, number>();
  const [pairField, pairStart, pairEnd, pairIsJson]: [number[], number[], number[], number[]] = [[], [], [], []];
  const addPair = (field: Field, value: Buffer | number): number => {
    if (!fieldNumbers.has(field)) fieldNumbers.set(field, fieldNumbers.size);
    pairStart.push(bytes.length);
    if (typeof value === 'number') bytes.copy(source, batch.pairStart[value]!, batch.pairEnd[value]!);
    else bytes.append(value);
    pairEnd.push(bytes.length);
    pairIsJson.push(typeof value === 'number' ? batch.pairIsJson[value]! : 0);
    return pairField.push(fieldNumbers.get(field)!) - 1;
  };

  const newPair = new Int32Array(batch.pairCount).fill(UNSEEN);
  const notePair = new Int32Array(batch.pairCount).fill(NONE);
  const notes = new Map<string, number>();
  const convert = (pair: number): void => {
    const field = batch.fields[batch.pairField[pair]!]!;
    const change = edit(pair);
    newPair[pair] = change?.value === null ? NONE : addPair(field, change?.value ?? pair);
    if (!change) return;
    const key = `${change.note.name}=${field.name}`;
    if (!notes.has(key)) notes.set(key, addPair(change.note, Buffer.from(field.name)));
    notePair[pair] = notes.get(key)!;
  };

  const kept: number[] = [];
  const items = new Uint32Array(2 * firstItem(batch, batch.entryCount));
  const entryEnd = new Uint32Array(batch.entryCount);
  let itemCount = 0;
  let expandedBytes = 0;
  for (let entry = 0; entry < batch.entryCount; entry++) {
    if (!keep(entry)) continue;
    for (let item = firstItem(batch, entry); item < batch.entryEnd[entry]!; item++) {
      const pair = batch.items[item]!;
      if (newPair[pair] === UNSEEN) convert(pair);
      if (newPair[pair] !== NONE) items[itemCount++] = newPair[pair]!;
      if (notePair[pair] !== NONE) items[itemCount++] = notePair[pair]!;
      expandedBytes +=
        batch.fields[batch.pairField[pair]!]!.name.length + batch.pairEnd[pair]! - batch.pairStart[pair]!;
    }
    entryEnd[kept.push(entry) - 1] = itemCount;
  }
  const keptOf = (column: Float64Array): Float64Array => new Float64Array(kept).map((entry) => column[entry]!);
  return makeBatch({
    source: batch.source,
    published: batch.published,
    signer: batch.signer,
    fields: [...fieldNumbers.keys()],
    bytes: bytes.written(),
    expandedBytes,
    pairCount: pairField.length,
    pairField: new Uint32Array(pairField),
    pairStart: new Uint32Array(pairStart),
    pairEnd: new Uint32Array(pairEnd),
    pairIsJson: new Uint8Array(pairIsJson),
    entryCount: kept.length,
    items,
    entryEnd,
    realtime: keptOf(batch.realtime),
    monotonic: keptOf(batch.monotonic),
    seqnum: keptOf(batch.seqnum),
    publishedEach: batch.publishedEach && keptOf(batch.publishedEach),
  });
}
