import { isAscii, isUtf8 } from 'node:buffer';
import { LRUCache } from 'lru-cache';
import { pairValue, type Batch } from '../batch/batch.ts';
import { ByteWriter, literal, viewOf, type Literal } from '../batch/byte-writer.ts';
import { isStorableJson } from './storable-json.ts';
import { writeJsonString } from './json-text.ts';

/** Members in order. A step is an item's place in its entry, or the complement of the number of some joined members. */
export interface Members {
  readonly steps: number[];
  count: number;
}

/** Most names come again in every batch. */
const keys = new LRUCache<string, Literal>({ max: 1024, memoMethod: (name) => literal(`,${JSON.stringify(name)}:`) });

/** The JSON member `,"NAME":value` of each pair of a batch, made at its first use and copied after that. */
export class PairJson {
  private readonly members = new ByteWriter(1 << 16);
  /** Three numbers a pair: where its member starts, where its value starts, and where both end (0 until made). */
  private spans = new Int32Array(0);
  private keyEnd: number[] = [];
  private joined: Buffer[] = [];
  private readonly scratch = new ByteWriter();
  private batch!: Batch;
  private values!: DataView;
  private allAscii = false;
  private allText = false;

  load(batch: Batch): void {
    this.batch = batch;
    this.values = viewOf(batch.bytes);
    this.allAscii = isAscii(batch.bytes);
    this.allText = this.allAscii || isUtf8(batch.bytes);
    if (this.spans.length < batch.pairCount * 3) this.spans = new Int32Array(batch.pairCount * 6);
    else this.spans.fill(0, 0, batch.pairCount * 3);
    this.members.length = 0;
    this.keyEnd = [0];
    this.joined = [];
    for (const { name } of batch.fields) {
      this.members.literal(keys.memo(name));
      this.keyEnd.push(this.members.length);
    }
  }

  isText(pair: number): boolean {
    if (this.allAscii) return true;
    if (!this.allText) return isUtf8(pairValue(this.batch, pair));
    // A slice of valid UTF-8 is valid unless it is cut inside a character.
    const { bytes, pairStart, pairEnd } = this.batch;
    const start = pairStart[pair]!;
    const end = pairEnd[pair]!;
    return (
      start === end || ((bytes[start]! & 0xc0) !== 0x80 && (end === bytes.length || (bytes[end]! & 0xc0) !== 0x80))
    );
  }

  /** Makes one step of each run of members that all like entries share. `first` is the first item of one of them. */
  joinShared(list: Members, first: number, isShared: (place: number) => boolean): void {
    const { steps } = list;
    let count = 0;
    for (let from = 0, to = 0; from < list.count; from = to = Math.max(to, from + 1)) {
      while (to < list.count && isShared(steps[to]!)) to++;
      steps[count++] =
        to - from < 2 ? steps[from]! : this.join({ steps: steps.slice(from, to), count: to - from }, first);
    }
    list.count = count;
  }

  private join(list: Members, first: number): number {
    this.scratch.length = 0;
    this.writeMembers(this.scratch, list, first);
    return ~(this.joined.push(this.scratch.take()) - 1);
  }

  /** The hottest loop of a subscriber. `first` is the entry's first item. */
  writeMembers(out: ByteWriter, { steps, count }: Members, first: number): void {
    const { spans } = this;
    const { items } = this.batch;
    for (let i = 0; i < count; i++) {
      const step = steps[i]!;
      if (step < 0) {
        out.append(this.joined[~step]!);
        continue;
      }
      const pair = items[first + step]! | 0;
      if (spans[pair * 3 + 2] === 0) this.make(pair);
      let start = spans[pair * 3]!;
      const end = spans[pair * 3 + 2]!;
      out.reserve(end - start);
      const from = this.members.view;
      const to = out.view;
      let at = out.length;
      out.length += end - start;
      // Doubles move twice what integers do. A NaN might change on the way, but valid UTF-8 never spells one.
      // V8 checks a view again after each store, so the loads come first.
      do {
        const a = from.getFloat64(start, true);
        const b = from.getFloat64((start + 8) | 0, true);
        const c = from.getFloat64((start + 16) | 0, true);
        const d = from.getFloat64((start + 24) | 0, true);
        to.setFloat64(at, a, true);
        to.setFloat64((at + 8) | 0, b, true);
        to.setFloat64((at + 16) | 0, c, true);
        to.setFloat64((at + 24) | 0, d, true);
        at = (at + 32) | 0;
        start = (start + 32) | 0;
      } while (start < end);
    }
  }

  writeKey(out: ByteWriter, field: number): void {
    out.copy(this.members.view, this.keyEnd[field]!, this.keyEnd[field + 1]!);
  }

  writeValue(out: ByteWriter, pair: number): void {
    if (this.spans[pair * 3 + 2] === 0) this.make(pair);
    out.copy(this.members.view, this.spans[pair * 3 + 1]!, this.spans[pair * 3 + 2]!);
  }

  private make(pair: number): void {
    const { batch, members, spans } = this;
    spans[pair * 3] = members.length;
    this.writeKey(members, batch.pairField[pair]!);
    spans[pair * 3 + 1] = members.length;
    const start = batch.pairStart[pair]!;
    const end = batch.pairEnd[pair]!;
    // The sender's word that it is JSON is checked, or it could add columns to its row.
    if (batch.pairIsJson[pair] === 1 && this.isText(pair) && isStorableJson(batch.bytes.toString('utf8', start, end)))
      members.copy(this.values, start, end);
    else if (this.isText(pair)) writeJsonString(members, this.values, start, end);
    else members.text(`{"base64":"${pairValue(batch, pair).toString('base64')}"}`);
    spans[pair * 3 + 2] = members.length;
    // `writeMembers` reads up to a double past the end, where old bytes could spell a NaN.
    members.reserve(0);
    members.view.setFloat64(members.length, 0);
  }
}
