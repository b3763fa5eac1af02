import type { Batch } from '../batch.ts';
import type { ByteWriter } from '../byte-writer.ts';
import { Slots } from './slots.ts';

/** A run of like entries. Each is written as its differences from the last one of its context. */
export interface Context {
  readonly number: number;
  /** Its fields by their number on the wire, ascending; a repeated field is there repeatedly. */
  readonly shape: Int32Array;
  /** The last entry's pair in each place of the shape. */
  readonly last: Int32Array;
}

interface Shape {
  readonly hash: number;
  readonly fields: Int32Array;
  readonly slots: Int32Array;
  readonly tellingSlots: readonly number[];
  /** By a hash of the pairs in the telling slots. */
  readonly contexts: Map<number, Context>;
  latest: Context | undefined;
  latestKey: number;
  /** Another with the same hash. */
  readonly namesake: Shape | undefined;
}

/** Entries that agree on these tend to agree on much else. Any other choice would decode as well. */
const TELLING_FIELDS = ['SYSLOG_IDENTIFIER', 'CODE_LINE', '_AUDIT_TYPE', '_COMM'];

function writeAscending(out: ByteWriter, numbers: number[]): void {
  numbers.forEach((number, index) => out.varint(1 + number - (numbers[index - 1] ?? 0)));
  out.byte(0);
}

/** Picks each entry's context, writes which it is, and finds where the entry differs from it. */
export class ContextChooser {
  count = 0;
  /** The places where the chosen entry differs from its context, and its pairs there. */
  changeCount = 0;
  changedPlaces = new Int32Array(64);
  changedPairs = new Int32Array(64);

  private readonly slots = new Slots();
  private readonly shapes = new Map<number, Shape>();
  private items!: Uint32Array;
  /** Each field's latest pair. */
  private latest!: Int32Array;
  private telling: number[] = [];
  private previous: Shape | undefined;

  constructor(private readonly out: ByteWriter) {}

  /** `wireField` has each pair's field by its number on the wire. */
  load(batch: Batch, wireField: Int32Array, names: readonly string[], latest: Int32Array): void {
    this.count = 0;
    this.shapes.clear();
    this.slots.load(batch, wireField, names.length);
    this.items = batch.items;
    this.latest = latest;
    this.telling = TELLING_FIELDS.map((name) => names.indexOf(name));
    this.previous = undefined;
  }

  choose(entry: number): Context {
    const hash = this.slots.place(entry);
    let shape = this.previous?.hash === hash ? this.previous : this.shapes.get(hash);
    let context = shape?.slots.length === this.slots.size ? this.contextIn(shape) : undefined;
    if (context && this.findChanges(shape!, context)) this.out.varint(context.number + 1);
    else context = this.chooseSurely((shape = this.shapeOf(hash)));
    this.previous = shape;
    return context;
  }

  private chooseSurely(shape: Shape): Context {
    let context = this.contextIn(shape);
    if (context) this.out.varint(context.number + 1);
    else {
      shape.latest = context = this.define(shape);
      shape.contexts.set((shape.latestKey = this.keyIn(shape)), context);
    }
    this.findChanges(shape, context);
    return context;
  }

  private keyIn({ tellingSlots }: Shape): number {
    const { items } = this;
    const { itemIn } = this.slots;
    let key = 0;
    for (let i = 0; i < tellingSlots.length; i++)
      key = (Math.imul(key, 4099) + items[itemIn[tellingSlots[i]!]!]!) & 0x3fffffff;
    return key;
  }

  private contextIn(shape: Shape): Context | undefined {
    const key = this.keyIn(shape);
    if (key === shape.latestKey) return shape.latest;
    const context = shape.contexts.get(key);
    if (context) {
      shape.latest = context;
      shape.latestKey = key;
    }
    return context;
  }

  /** False when the entry only has the hash of this shape. No branch depends on the entry, for speed. */
  private findChanges({ slots }: Shape, { last }: Context): boolean {
    const { items, changedPlaces, changedPairs } = this;
    const { itemIn, start, size } = this.slots;
    let count = 0;
    let offsets = 0;
    for (let place = 0; place < size; place++) {
      const item = itemIn[slots[place]!]!;
      const pair = items[item]! | 0;
      offsets |= item - start;
      changedPlaces[count] = place;
      changedPairs[count] = pair;
      count = (count + (((0 - (pair ^ last[place]!)) | (pair ^ last[place]!)) >>> 31)) | 0;
    }
    this.changeCount = count;
    return offsets >= 0;
  }

  private shapeOf(hash: number): Shape {
    const namesake = this.shapes.get(hash);
    for (let shape = namesake; shape; shape = shape.namesake) if (this.slots.fills(shape.slots)) return shape;
    const { fields, slots } = this.slots.filled();
    const tellingSlots = this.telling.flatMap((field) => slots[fields.lastIndexOf(field)] ?? []);
    const shape = {
      hash,
      fields,
      slots,
      tellingSlots,
      contexts: new Map(),
      latest: undefined,
      latestKey: -1,
      namesake,
    };
    this.shapes.set(hash, shape);
    if (this.changedPlaces.length < slots.length)
      [this.changedPlaces, this.changedPairs] = [new Int32Array(2 * slots.length), new Int32Array(2 * slots.length)];
    return shape;
  }

  private define({ fields, latest: sibling }: Shape): Context {
    const { out } = this;
    const previousShape = this.previous?.fields ?? [];
    out.byte(0);
    out.varint(sibling ? sibling.number + 1 : 0);
    if (sibling) return { number: this.count++, shape: fields, last: sibling.last.slice() };
    const droppedPlaces: number[] = [];
    const addedFields: number[] = [];
    for (let old = 0, next = 0; old < previousShape.length || next < fields.length;) {
      const order = (previousShape[old] ?? Infinity) - (fields[next] ?? Infinity);
      if (order < 0) droppedPlaces.push(old);
      if (order > 0) addedFields.push(fields[next]!);
      if (order <= 0) old++;
      if (order >= 0) next++;
    }
    writeAscending(out, droppedPlaces);
    writeAscending(out, addedFields);
    return { number: this.count++, shape: fields, last: fields.map((field) => this.latest[field]!) };
  }
}
