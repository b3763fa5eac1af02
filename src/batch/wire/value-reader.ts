import type { Batch } from '../batch.ts';
import { DamagedError, type ByteReader } from '../byte-reader.ts';
import { HEX_PAIRS, viewOf, type ByteWriter } from '../byte-writer.ts';
import { BATCH_LIMIT } from '../limits.ts';
import * as layout from './layout.ts';

// V8 folds a module's own constants into the loops below, but looks an import up each time.
const { END_OF_TEXT, hasControlCode, HEX_RUN, Kind, unzigzag } = layout;
const hexPairs = HEX_PAIRS;

/** Undoes ValueWriter, appending each value to `out`. */
export class ValueReader {
  private from!: layout.Sections<ByteReader>;
  private text!: DataView;
  private field = -1;
  private lastNumber = 0;
  private lastStart = 0;

  constructor(
    private readonly out: ByteWriter,
    private readonly stamps: Pick<Batch, 'realtime' | 'monotonic'>,
  ) {}

  load(from: layout.Sections<ByteReader>): void {
    this.from = from;
    this.text = viewOf(from.text.buffer);
    this.field = -1;
    this.lastStart = this.out.length = 0;
  }

  /** `entry` is the one that first uses the value. */
  read(field: number, entry: number): void {
    const { from, out } = this;
    const start = out.length;
    if (field !== this.field) {
      this.field = field;
      this.lastNumber = 0;
    }
    const kind = from.kinds.varint();
    if (kind >= Kind.Text) this.readText(kind - Kind.Text);
    else if (kind === Kind.Raw) out.append(from.text.bytes(from.kinds.varint()));
    else this.readNumber(kind, entry);
    if (out.length > BATCH_LIMIT.bytes) throw new DamagedError(`its values exceed ${BATCH_LIMIT.bytes} bytes`);
    this.lastStart = start;
  }

  private readNumber(kind: number, entry: number): void {
    const { from, stamps } = this;
    const difference = unzigzag((kind === Kind.Step ? from.steps : from.lags).varint());
    const time = (kind === Kind.MonotonicLag ? stamps.monotonic : stamps.realtime)[entry]!;
    let number = time - difference;
    if (kind === Kind.Step) number = this.lastNumber + difference;
    else if (kind === Kind.MillisecondLag) number = time - (time % 1000) - 1000 * difference;
    if (number < 0 || number > Number.MAX_SAFE_INTEGER) throw new DamagedError('a number is out of range');
    this.out.decimal((this.lastNumber = number));
  }

  private readText(shared: number): void {
    const { out, lastStart, text } = this;
    const { text: reader, packed } = this.from;
    const { buffer } = reader;
    const { length } = buffer;
    if (shared > out.length - lastStart) throw new DamagedError('a value shares more than the one before it has');
    // Room for all that is left, so that the loops need not ask.
    out.reserve(shared + length - reader.at + 2 * (packed.buffer.length - packed.at));
    out.copy(out.view, lastStart, lastStart + shared);
    const { view, buffer: target } = out;
    let to = out.length;
    for (;;) {
      let { at } = reader;
      for (; at + 8 <= length; at += 8, to += 8) {
        const low = text.getInt32(at, true);
        const high = text.getInt32(at + 4, true);
        if (hasControlCode(low) || hasControlCode(high)) break;
        view.setInt32(to, low, true);
        view.setInt32(to + 4, high, true);
      }
      while (at < length && buffer[at]! > HEX_RUN) target[to++] = buffer[at++]!;
      reader.at = at;
      if (reader.byte() === END_OF_TEXT) break;
      for (at = packed.skip(reader.byte()); at < packed.at; at++, to += 2)
        view.setUint16(to, hexPairs.getUint16(2 * packed.buffer[at]!, true), true);
    }
    out.length = to;
  }
}
