import { firstItem, type Batch } from '../batch.ts';
import { grown } from '../grown.ts';

/**
 * The journal gives an entry's fields in no fixed order, so they are put into slots: each field has the slot of its
 * number on the wire, and a further one for each time that it is repeated.
 */
export class Slots {
  /** The entry that is placed is `items[start..start + size]`. */
  start = 0;
  size = 0;
  /** Each slot's latest item. It is the entry's own if it is `start` or later. */
  itemIn = new Int32Array(64);

  private batch!: Batch;
  private wireField!: Int32Array;
  /** Random, so that no sender can make unlike entries hash alike. */
  private salts = new Int32Array(64);
  /** For a slot, that of the next repeat, or 0; and for a field, the slot that its last repeat took. */
  private nextRepeat: number[] = [];
  private lastRepeat: number[] = [];

  load(batch: Batch, wireField: Int32Array, fieldCount: number): void {
    this.batch = batch;
    this.wireField = wireField;
    this.nextRepeat = [];
    this.lastRepeat = [];
    for (let field = 0; field < fieldCount; field++) this.lastRepeat.push(this.addSlot());
  }

  /** Returns a hash of the entry's fields that ignores their order. */
  place(entry: number): number {
    const { items, entryEnd } = this.batch;
    const { wireField } = this;
    const start = (this.start = firstItem(this.batch, entry) | 0);
    const end = entryEnd[entry]! | 0;
    this.size = end - start;
    let hash = 0;
    for (let item = start; item < end; item++) {
      const { itemIn, salts } = this;
      for (; item < end; item++) {
        const field = wireField[items[item]!]!;
        if (itemIn[field]! >= start) break;
        itemIn[field] = item;
        hash = (hash + salts[field]!) | 0;
      }
      if (item < end) hash = (hash + this.placeRepeat(item)) | 0;
    }
    return hash & 0x3fffffff;
  }

  private placeRepeat(item: number): number {
    const field = this.wireField[this.batch.items[item]!]!;
    const last = this.itemIn[this.lastRepeat[field]!]! >= this.start ? this.lastRepeat[field]! : field;
    const slot = (this.lastRepeat[field] = this.nextRepeat[last] ||= this.addSlot());
    this.itemIn[slot] = item;
    return this.salts[slot]!;
  }

  private addSlot(): number {
    const slot = this.nextRepeat.push(0) - 1;
    if (slot === this.itemIn.length) [this.itemIn, this.salts] = [grown(this.itemIn), grown(this.salts)];
    this.itemIn[slot] = -1;
    this.salts[slot] ||= Math.random() * 2 ** 30;
    return slot;
  }

  /** Whether the entry fills exactly these. */
  fills(slots: Int32Array): boolean {
    return slots.length === this.size && slots.every((slot) => this.itemIn[slot]! >= this.start);
  }

  /** The entry's fields in ascending order, and their slots. */
  filled(): { fields: Int32Array; slots: Int32Array } {
    const fields = new Int32Array(this.size);
    for (let place = 0; place < this.size; place++)
      fields[place] = this.wireField[this.batch.items[this.start + place]!]!;
    const slots = fields.sort().slice();
    for (let place = 1; place < this.size; place++)
      if (fields[place] === fields[place - 1]) slots[place] = this.nextRepeat[slots[place - 1]!]!;
    return { fields, slots };
  }
}
