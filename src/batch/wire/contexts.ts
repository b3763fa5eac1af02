import type { ByteWriter } from '../byte-writer.ts';
import { perItem } from './layout.ts';
import { Slots } from './slots.ts';
import { workspace } from './workspace.ts';

const { latest } = workspace;
/** For each place of each context: its slot, its field by its number on the wire, and its last entry's pair. */
export const places = { slotAt: perItem(), fieldAt: perItem(), pairAt: perItem(), changed: perItem() };
const { slotAt, fieldAt, pairAt, changed } = places;

/** A run of like entries. Each is written as its differences from the last one of its context. */
export interface Context {
  readonly number: number;
  /** Its run in `places`. Fields ascend, and a repeated field is there repeatedly. */
  readonly first: number;
  readonly size: number;
}

interface Shape {
  readonly hash: number;
  readonly fields: readonly number[];
  readonly slots: readonly number[];
  readonly tellingSlots: readonly number[];
  /** By a hash of the pairs in the telling slots. */
  readonly contexts: Map<number, Context>;
  recent: Context | undefined;
  recentKey: number;
  /** Another with the same hash. */
  readonly namesake: Shape | undefined;
}

/** Entries that agree on these tend to agree on much else. Any other choice would decode as well. */
const TELLING_FIELDS = ['SYSLOG_IDENTIFIER', 'CODE_LINE', '_AUDIT_TYPE', '_COMM'];

function writeAscending(out: ByteWriter, numbers: number[]): void {
  numbers.forEach((number, index) => out.varint(1 + number - (numbers[index - 1] ?? 0)));
  out.byte(0);
}

function writeShape(out: ByteWriter, previous: readonly number[], fields: readonly number[]): void {
  const droppedPlaces: number[] = [];
  const addedFields: number[] = [];
  for (let old = 0, next = 0; old < previous.length || next < fields.length;) {
    const order = (previous[old] ?? Infinity) - (fields[next] ?? Infinity);
    if (order < 0) droppedPlaces.push(old);
    if (order > 0) addedFields.push(fields[next]!);
    if (order <= 0) old++;
    if (order >= 0) next++;
  }
  writeAscending(out, droppedPlaces);
  writeAscending(out, addedFields);
}

/** Picks each entry's context, writes which it is, and finds where the entry differs from it. */
export class ContextChooser {
  count = 0;
  /** `changed` starts with this many places, where the chosen entry has another pair than `pairAt`. */
  changeCount = 0;
  readonly slots = new Slots();

  private placeCount = 0;
  private readonly shapes = new Map<number, Shape>();
  private telling: number[] = [];
  private previous: Shape | undefined;

  constructor(private readonly out: ByteWriter) {}

  /** The names are in their order on the wire. */
  load(names: readonly string[]): void {
    this.count = this.placeCount = 0;
    this.shapes.clear();
    this.slots.clear(names.length);
    this.telling = TELLING_FIELDS.map((name) => names.indexOf(name));
    this.previous = undefined;
  }

  /** For the entry with these items. */
  choose(start: number, end: number): Context {
    const hash = this.slots.place(start, end);
    let shape = this.previous?.hash === hash ? this.previous : this.shapes.get(hash);
    let context = shape?.slots.length === end - start ? this.contextIn(shape) : undefined;
    if (context && this.findChanges(context)) this.out.varint(context.number + 1);
    else context = this.chooseSurely((shape = this.shapeOf(hash)));
    if (shape !== this.previous) this.previous = shape;
    return context;
  }

  private chooseSurely(shape: Shape): Context {
    let context = this.contextIn(shape);
    if (context) this.out.varint(context.number + 1);
    else {
      shape.recent = context = this.define(shape);
      shape.contexts.set((shape.recentKey = this.keyIn(shape)), context);
    }
    this.findChanges(context);
    return context;
  }

  private keyIn({ tellingSlots }: Shape): number {
    let key = 0;
    for (let i = 0; i < tellingSlots.length; i++)
      key = (Math.imul(key, 4099) + this.slots.pairIn(tellingSlots[i]!)) & 0x3fffffff;
    return key;
  }

  private contextIn(shape: Shape): Context | undefined {
    const key = this.keyIn(shape);
    if (key === shape.recentKey) return shape.recent;
    const context = shape.contexts.get(key);
    if (context) {
      shape.recent = context;
      shape.recentKey = key;
    }
    return context;
  }

  /** False when the entry only has the hash of this context's shape. */
  private findChanges({ first, size }: Context): boolean {
    const { slots } = this;
    let count = 0;
    for (let place = first; place < first + size; place++) {
      const pair = slots.pairIn(slotAt[place]!);
      if (pair < 0) return false;
      // Counted with no branch, since the processor could not foresee it.
      const difference = pair ^ pairAt[place]!;
      changed[count] = place;
      count = (count + (((0 - difference) | difference) >>> 31)) | 0;
    }
    this.changeCount = count;
    return true;
  }

  private shapeOf(hash: number): Shape {
    const namesake = this.shapes.get(hash);
    const isFilled = (slot: number): boolean => this.slots.pairIn(slot) >= 0;
    for (let shape = namesake; shape; shape = shape.namesake)
      if (shape.slots.length === this.slots.size && shape.slots.every(isFilled)) return shape;
    const { fields, slots } = this.slots.filled();
    const tellingSlots = this.telling.filter((field) => fields.includes(field));
    const shape = {
      hash,
      fields,
      slots,
      tellingSlots,
      contexts: new Map(),
      recent: undefined,
      recentKey: -1,
      namesake,
    };
    this.shapes.set(hash, shape);
    return shape;
  }

  private define({ fields, slots, recent: sibling }: Shape): Context {
    const first = this.placeCount;
    for (let place = 0; place < fields.length; place++) {
      slotAt[first + place] = slots[place]!;
      fieldAt[first + place] = fields[place]!;
      pairAt[first + place] = sibling ? pairAt[sibling.first + place]! : latest[fields[place]!]!;
    }
    this.placeCount += fields.length;
    this.out.byte(0);
    this.out.varint(sibling ? sibling.number + 1 : 0);
    if (!sibling) writeShape(this.out, this.previous?.fields ?? [], fields);
    return { number: this.count++, first, size: fields.length };
  }
}
