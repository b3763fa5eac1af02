import { BATCH_LIMIT } from '../limits.ts';
import { perPair } from './layout.ts';
import { workspace } from './workspace.ts';

const { items, wireField } = workspace;
const perSlot = (): Int32Array => new Int32Array(BATCH_LIMIT.pairs + BATCH_LIMIT.items);
/** Each slot's latest item. It is the entry's own if it is `start` or later. */
const itemIn = perSlot();
/** Random, so that no sender can make unlike entries hash alike. */
const salts = perSlot();
/** For a slot, that of the next repeat, or 0; and for a field, the slot that its last repeat took. */
const nextRepeat = perSlot();
const lastRepeat = perPair();

/**
 * The journal gives an entry's fields in no fixed order, so they are put into slots: each field has the slot of its
 * number on the wire, and a further one for each time that it is repeated.
 */
export class Slots {
  /** The entry that is placed is `items[start..start + size]`. */
  start = 0;
  size = 0;
  private count = 0;

  clear(fieldCount: number): void {
    this.count = 0;
    for (let field = 0; field < fieldCount; field++) lastRepeat[field] = this.addSlot();
  }

  /** Returns a hash of the entry's fields that ignores their order. */
  place(start: number, end: number): number {
    this.start = start;
    this.size = end - start;
    let hash = 0;
    for (let item = start; item < end; item++) {
      let slot = wireField[items[item]!]!;
      if (itemIn[slot]! >= start) slot = this.repeatOf(slot);
      itemIn[slot] = item;
      hash = (hash + salts[slot]!) | 0;
    }
    return hash & 0x3fffffff;
  }

  private repeatOf(field: number): number {
    const last = itemIn[lastRepeat[field]!]! >= this.start ? lastRepeat[field]! : field;
    return (lastRepeat[field] = nextRepeat[last] ||= this.addSlot());
  }

  private addSlot(): number {
    itemIn[this.count] = -1;
    nextRepeat[this.count] = 0;
    salts[this.count] ||= Math.random() * 2 ** 30;
    return this.count++;
  }

  /** Negative when the entry has not filled the slot. */
  pairIn(slot: number): number {
    const item = itemIn[slot]!;
    return item < this.start ? -1 : items[item]!;
  }

  /** The entry's fields in ascending order, and their slots. */
  filled(): { fields: number[]; slots: number[] } {
    const fields = Array.from(
      items
        .slice(this.start, this.start + this.size)
        .map((pair) => wireField[pair]!)
        .sort(),
    );
    let slot = 0;
    const slots = fields.map((field, place) => (slot = field === fields[place - 1] ? nextRepeat[slot]! : field));
    return { fields, slots };
  }
}
