import { firstItem, makeBatch, type Batch, type Field, type SourceKind } from './batch.ts';
import { ByteWriter, viewOf } from './byte-writer.ts';
import { Column } from './column.ts';
import { BATCH_TARGET } from './limits.ts';
import * as spans from './spans.ts';

// V8 folds a module's own constants into the loops below, but looks an import up each time.
const { hashOf, isSame } = spans;

/** Finding a pair again only saves bytes, so the search is short, and no input can make it slow. */
const MAX_PROBES = 4;
/** A power of two. */
const FIRST_ROOM = 16;
/** A slot's bits for the pair: four times what `BATCH_LIMIT` allows. */
const PAIR_BITS = (1 << 20) - 1;

function grown<Numbers extends Uint8Array | Uint32Array | Float64Array>(numbers: Numbers): Numbers {
  const larger = new (numbers.constructor as new (length: number) => Numbers)(numbers.length * 2);
  larger.set(numbers);
  return larger;
}

const keyOf = ({ name, trusted }: Field): string => (trusted ? '+' : '-') + name;

/** Fills a batch from TypeScript, a field at a time. */
export class BatchBuilder {
  private static begun = 0;
  /** Of the batch being filled. */
  id = ++BatchBuilder.begun;
  entryCount = 0;
  private fields: Field[] = [];
  private readonly fieldNumbers = new Map<string, number>();
  private readonly columns = new Map<Field | string, Column>();
  private readonly bytes = new ByteWriter();
  private pairCount = 0;
  private pairField = new Uint32Array(FIRST_ROOM);
  private pairStart = new Uint32Array(FIRST_ROOM);
  private pairEnd = new Uint32Array(FIRST_ROOM);
  private pairIsJson = new Uint8Array(FIRST_ROOM);
  /** By a hash's low bits: its top bits, over a pair's number plus one. So most wrong pairs need no look. */
  private slots = new Int32Array(FIRST_ROOM);
  private filledSlots = 0;
  private itemCount = 0;
  private items = new Uint32Array(FIRST_ROOM);
  private entryEnd = new Uint32Array(FIRST_ROOM);
  private realtime = new Float64Array(FIRST_ROOM);
  private monotonic = new Float64Array(FIRST_ROOM);
  private seqnum = new Float64Array(FIRST_ROOM);
  private expandedBytes = 0;

  /** Begins another batch in the same arrays, which ends the one that was built. */
  clear(): void {
    this.id = ++BatchBuilder.begun;
    this.fields = [];
    this.fieldNumbers.clear();
    this.columns.clear();
    this.slots.fill(0);
    this.filledSlots = this.entryCount = this.pairCount = this.itemCount = this.expandedBytes = this.bytes.length = 0;
  }

  get full(): boolean {
    return (
      this.entryCount >= BATCH_TARGET.entries ||
      this.pairCount >= BATCH_TARGET.pairs ||
      this.itemCount >= BATCH_TARGET.items ||
      this.bytes.length >= BATCH_TARGET.bytes ||
      this.expandedBytes >= BATCH_TARGET.expandedBytes
    );
  }

  add(name: string, trusted: boolean, value: string | Buffer, isJson = false): void {
    const bytes = typeof value === 'string' ? Buffer.from(value) : value;
    const field = { name, trusted };
    this.addValue(this.columnFor(keyOf(field), field), viewOf(bytes), 0, bytes.length, isJson);
  }

  /** For loops, which keep their `Field` objects. It returns the pair. */
  addSpan(field: Field, from: DataView, start: number, end: number, isJson = false): number {
    return this.addValue(this.columnFor(field, field), from, start, end, isJson);
  }

  /** As `addSpan`, for the hottest loops. */
  addValue(column: Column, from: DataView, start: number, end: number, isJson: boolean): number {
    if (column.batchId !== this.id) this.adopt(column);
    let pair = column.lastPair;
    const ending = end - start >= 4 ? from.getInt32(end - 4, true) : end > start ? from.getUint8(end - 1) : 0;
    if (ending !== column.lastEnding || pair < 0 || !this.holds(pair, from, start, end, isJson)) {
      column.lastEnding = ending;
      column.lastPair = pair = column.isSearched
        ? this.findOrMake(column, from, start, end, isJson)
        : this.make(column.number, from, start, end, isJson);
    }
    this.addItem(pair, column.nameLength + end - start);
    return pair;
  }

  addAgain(pair: number): void {
    this.addItem(pair, this.fields[this.pairField[pair]!]!.name.length + this.pairEnd[pair]! - this.pairStart[pair]!);
  }

  /** Pairs of this batch whose names and values are known to total `size`. */
  addAllAgain(pairs: readonly number[], size: number): void {
    while (this.itemCount + pairs.length > this.items.length) this.items = grown(this.items);
    const { items, itemCount } = this;
    for (let i = 0; i < pairs.length; i++) items[itemCount + i] = pairs[i]!;
    this.itemCount = itemCount + pairs.length;
    this.expandedBytes += size;
  }

  private addItem(pair: number, size: number): void {
    if (this.itemCount === this.items.length) this.items = grown(this.items);
    this.items[this.itemCount++] = pair;
    this.expandedBytes += size;
  }

  private columnFor(key: Field | string, field: Field): Column {
    let column = this.columns.get(key);
    if (!column) this.columns.set(key, (column = new Column(field)));
    return column;
  }

  private adopt(column: Column): void {
    const key = keyOf(column.field);
    if (!this.fieldNumbers.has(key)) this.fieldNumbers.set(key, this.fields.push(column.field) - 1);
    column.begin(this.id, this.fieldNumbers.get(key)!);
  }

  private holds(pair: number, from: DataView, start: number, end: number, isJson: boolean): boolean {
    const at = this.pairStart[pair]!;
    return (
      this.pairEnd[pair]! - at === end - start &&
      isSame(from, start, this.bytes.view, at, end - start) &&
      this.pairIsJson[pair] === (isJson ? 1 : 0)
    );
  }

  private findOrMake(column: Column, from: DataView, start: number, end: number, isJson: boolean): number {
    if (2 * this.filledSlots > this.slots.length) this.growSlots();
    const { slots } = this;
    const field = column.number;
    const mask = slots.length - 1;
    const hash = hashOf(field, from, start, end);
    let slot = hash & mask;
    column.countSearch();
    for (let probes = 1; slots[slot] !== 0; probes++, slot = (slot + 1) & mask) {
      const pair = (slots[slot]! & PAIR_BITS) - 1;
      const isLikely = ((slots[slot]! ^ hash) & ~PAIR_BITS) === 0 && this.pairField[pair] === field;
      if (isLikely && this.holds(pair, from, start, end, isJson)) {
        column.finds++;
        return pair;
      }
      if (probes === MAX_PROBES) break;
    }
    slots[slot] = (hash & ~PAIR_BITS) | (this.pairCount + 1);
    this.filledSlots++;
    return this.make(field, from, start, end, isJson);
  }

  private make(field: number, from: DataView, start: number, end: number, isJson: boolean): number {
    if (this.pairCount === this.pairField.length) this.growPairs();
    const { bytes, pairCount } = this;
    this.pairField[pairCount] = field;
    this.pairIsJson[pairCount] = isJson ? 1 : 0;
    this.pairStart[pairCount] = bytes.length;
    bytes.copy(from, start, end);
    this.pairEnd[pairCount] = bytes.length;
    return this.pairCount++;
  }

  private growPairs(): void {
    this.pairField = grown(this.pairField);
    this.pairStart = grown(this.pairStart);
    this.pairEnd = grown(this.pairEnd);
    this.pairIsJson = grown(this.pairIsJson);
  }

  private growSlots(): void {
    const old = this.slots;
    const slots = (this.slots = new Int32Array(2 * old.length));
    const mask = slots.length - 1;
    for (const content of old) {
      if (content === 0) continue;
      const pair = (content & PAIR_BITS) - 1;
      let slot = hashOf(this.pairField[pair]!, this.bytes.view, this.pairStart[pair]!, this.pairEnd[pair]!) & mask;
      for (let probes = 1; probes < MAX_PROBES && slots[slot] !== 0; probes++) slot = (slot + 1) & mask;
      slots[slot] = content;
    }
  }

  endEntry(realtime: number, monotonic: number, seqnum: number): void {
    if (this.entryCount === this.entryEnd.length) {
      this.entryEnd = grown(this.entryEnd);
      this.realtime = grown(this.realtime);
      this.monotonic = grown(this.monotonic);
      this.seqnum = grown(this.seqnum);
    }
    this.entryEnd[this.entryCount] = this.itemCount;
    this.realtime[this.entryCount] = realtime;
    this.monotonic[this.entryCount] = monotonic;
    this.seqnum[this.entryCount++] = seqnum;
  }

  copyEntry(batch: Batch, entry: number): void {
    const from = viewOf(batch.bytes);
    for (const pair of batch.items.subarray(firstItem(batch, entry), batch.entryEnd[entry])) {
      this.addSpan(
        batch.fields[batch.pairField[pair]!]!,
        from,
        batch.pairStart[pair]!,
        batch.pairEnd[pair]!,
        batch.pairIsJson[pair] === 1,
      );
    }
    this.endEntry(batch.realtime[entry]!, batch.monotonic[entry]!, batch.seqnum[entry]!);
  }

  /** The batch has this builder's arrays, so it is valid until `clear`. */
  build(source: SourceKind, published: number | null = null, signer: string | null = null): Batch {
    const { fields, expandedBytes, pairCount, pairField, pairStart, pairEnd, pairIsJson } = this;
    const { entryCount, items, entryEnd, realtime, monotonic, seqnum } = this;
    // prettier-ignore
    return makeBatch({
      source, published, signer, fields, bytes: this.bytes.written(), expandedBytes,
      pairCount, pairField, pairStart, pairEnd, pairIsJson, entryCount, items, entryEnd, realtime, monotonic, seqnum,
    });
  }
}
