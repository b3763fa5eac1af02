import { hash } from 'node:crypto';
import { firstItem, pairValue, type Batch } from '../batch/batch.ts';
import { literal, viewOf, type ByteWriter, type Literal } from '../batch/byte-writer.ts';
import { Arrangement, Arranger, NONE, Role } from './arrangement.ts';
import { writeJsonString } from './json-text.ts';
import { PairJson } from './pair-json.ts';

/** Replacement characters triple a size, and the exact bytes are in the row anyway. */
const MAX_LOSSY_TEXT_BYTES = 16 * 1024;
const SEQNUM = literal('{"__SEQNUM":"');
const MONOTONIC = literal('","__MONOTONIC_TIMESTAMP":"');

/** The part of a row's id that its boot and sequence decide. */
export function idPrefix(bootId: string, seqnumId: string): string {
  return `${hash('sha256', `${bootId}/${seqnumId}`).slice(0, 24)}-`;
}

/**
 * What a row is, for every destination: `load` a batch, `select` an entry, then write its columns in any format.
 * One encoder serves batch after batch.
 */
export class RowEncoder {
  /** The selected entry's pairs for these columns, or NONE. */
  host = NONE;
  unit = NONE;
  message = NONE;
  /** 0 to 7, or NONE. */
  priority = NONE;

  private readonly json = new PairJson();
  private batch!: Batch;
  private values!: DataView;
  private readonly arranger = new Arranger(this.json);
  private arrangement = new Arrangement();
  private entry = 0;
  private firstItem = 0;
  private omitted: ReadonlySet<number> | undefined;
  private readonly idPrefixes = new Map<number, Literal>();
  private lastId = { key: NONE, prefix: SEQNUM };

  load(batch: Batch): void {
    this.batch = batch;
    this.values = viewOf(batch.bytes);
    this.json.load(batch);
    this.arranger.load(batch);
    this.idPrefixes.clear();
    this.lastId.key = NONE;
  }

  select(entry: number): void {
    this.entry = entry;
    this.firstItem = firstItem(this.batch, entry) | 0;
    this.arrangement = this.arranger.arrange(entry);
    this.omitted = undefined;
    this.host = this.pairOf(Role.Host);
    this.unit = this.pairOf(Role.Unit);
    this.message = this.pairOf(Role.Message);
    this.priority = this.onlyPriority();
  }

  /** Leaves these fields out of the selected entry's `trusted` and `untrusted`. Its other columns stay as they are. */
  omit(fields: ReadonlySet<number>): void {
    this.omitted = fields;
  }

  private pairOf(role: number): number {
    const place = this.arrangement.placeOf[role]!;
    return place < 0 ? place : this.batch.items[this.firstItem + place]! | 0;
  }

  private onlyPriority(): number {
    const { bytes, pairStart, pairEnd } = this.batch;
    const pair = this.pairOf(Role.Priority);
    if (pair === NONE) return NONE;
    const digit = pairEnd[pair]! - pairStart[pair]! === 1 ? bytes[pairStart[pair]!]! - 48 : NONE;
    return digit >= 0 && digit <= 7 ? digit : NONE;
  }

  /** ASCII that needs no escaping. */
  writeId(out: ByteWriter): void {
    const { batch, entry } = this;
    const boot = this.pairOf(Role.Boot);
    const series = this.pairOf(Role.Series);
    const key = (boot + 1) * (batch.pairCount + 1) + series + 1;
    if (key !== this.lastId.key) {
      const prefix = this.idPrefixes.get(key) ?? literal(idPrefix(this.idPart(boot), this.idPart(series)));
      this.idPrefixes.set(key, prefix);
      this.lastId = { key, prefix };
    }
    out.literal(this.lastId.prefix);
    out.decimal(batch.seqnum[entry]!);
    out.byte(45);
    // A line of a file is known by its content, since its time may be that of reading.
    const line = this.pairOf(Role.Line);
    if (line === NONE) out.decimal(batch.realtime[entry]!);
    else out.ascii(/^[0-9a-f]{0,64}/.exec(this.idPart(line))![0]);
  }

  private idPart(pair: number): string {
    return pair === NONE ? '' : pairValue(this.batch, pair).toString();
  }

  /** For guessing sizes. */
  sizeOf(pair: number): number {
    return this.batch.pairEnd[pair]! - this.batch.pairStart[pair]!;
  }

  get untrustedCount(): number {
    return this.arrangement.untrustedCount;
  }

  /** A text column as bare UTF-8. */
  writeText(out: ByteWriter, pair: number): void {
    if (this.json.isText(pair)) out.copy(this.values, this.batch.pairStart[pair]!, this.batch.pairEnd[pair]!);
    else out.text(this.lossyText(pair));
  }

  /** A text column as a JSON string or null. */
  writeJsonText(out: ByteWriter, pair: number): void {
    if (pair === NONE) out.ascii('null');
    else if (!this.json.isText(pair)) out.text(JSON.stringify(this.lossyText(pair)));
    else writeJsonString(out, this.values, this.batch.pairStart[pair]!, this.batch.pairEnd[pair]!);
  }

  private lossyText(pair: number): string {
    return pairValue(this.batch, pair).toString('utf8', 0, MAX_LOSSY_TEXT_BYTES);
  }

  /** `restamped` keeps the entry's own time, for a row whose `time` column cannot. */
  writeTrusted(out: ByteWriter, restamped = false): void {
    const { batch, entry } = this;
    out.literal(SEQNUM);
    out.decimal(batch.seqnum[entry]!);
    out.literal(MONOTONIC);
    out.decimal(batch.monotonic[entry]!);
    if (restamped) {
      out.ascii('","__REALTIME_TIMESTAMP":"');
      out.decimal(batch.realtime[entry]!);
    }
    out.byte(34);
    if (this.arrangement.hasRepeats || this.omitted) this.writeGrouped(out, true);
    else this.json.writeMembers(out, this.arrangement.trusted, this.firstItem);
    out.byte(125);
  }

  writeUntrusted(out: ByteWriter): void {
    const start = out.length;
    if (this.arrangement.hasRepeats || this.omitted || (this.message !== NONE && !this.json.isText(this.message)))
      this.writeGrouped(out, false);
    else this.json.writeMembers(out, this.arrangement.untrusted, this.firstItem);
    // The first member's comma becomes the opening brace.
    if (out.length === start) out.byte(123);
    else out.buffer[start] = 123;
    out.byte(125);
  }

  /** For the rare entry with a repeated or omitted field, or a MESSAGE that its column cannot hold. */
  private writeGrouped(out: ByteWriter, trusted: boolean): void {
    const { batch, json, entry } = this;
    const groups = new Map<number, number[]>();
    for (const pair of batch.items.subarray(firstItem(batch, entry), batch.entryEnd[entry])) {
      const field = batch.pairField[pair]!;
      if (batch.fields[field]!.trusted === trusted && !groups.get(field)?.push(pair)) groups.set(field, [pair]);
    }
    for (const [field, pairs] of groups) {
      if (this.omitted?.has(field)) continue;
      if (pairs[0] === this.message && pairs.length === 1 && json.isText(pairs[0])) continue;
      json.writeKey(out, field);
      pairs.forEach((pair, index) => {
        if (pairs.length > 1) out.ascii(index === 0 ? '[' : ',');
        json.writeValue(out, pair);
      });
      if (pairs.length > 1) out.ascii(']');
    }
  }
}
