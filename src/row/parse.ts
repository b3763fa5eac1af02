// Turns rows back into batches that give the same rows, ids included.
import { isUtf8 } from 'node:buffer';
import * as v from 'valibot';
import { makeBatch, SOURCE_KINDS, type Batch, type SourceKind } from '../batch/batch.ts';
import type { BatchBuilder } from '../batch/builder.ts';
import { viewOf } from '../batch/byte-writer.ts';
import { Column } from '../batch/column.ts';
import { BATCH_LIMIT } from '../batch/limits.ts';
import { giveBack, takeBuilder } from '../batch/spare-builders.ts';
import { Failure } from '../system/errors.ts';
import { exactJson } from '../system/exact-json.ts';
import { MemberScanner, Type, type Text } from './json-members.ts';
import { microsecondsOf } from './json-text.ts';
import { RecentValue } from './recent-value.ts';

/** A JSON log's own value may look like this, but is text, or is not written as we write it. */
function isOurs(base64: string): boolean {
  const bytes = Buffer.from(base64, 'base64');
  return bytes.toString('base64') === base64 && !isUtf8(bytes);
}

const Binary = v.strictObject({ base64: v.pipe(v.string(), v.check(isOurs)) });
const Repeated = v.pipe(v.array(v.union([v.string(), Binary])), v.minLength(2), v.maxLength(100));

/** The values of a binary or repeated field. Undefined for a JSON log's own value. */
function ourValues(bytes: Buffer, start: number, end: number): (string | Buffer)[] | undefined {
  const isArray = bytes[start] === 91;
  if (!isArray && !(bytes[start] === 123 && bytes.subarray(start, Math.min(end, start + 16)).includes('"base64"')))
    return undefined;
  const values: unknown = JSON.parse(bytes.toString('utf8', start, end));
  if (!v.is(Binary, values) && !v.is(Repeated, values)) return undefined;
  return [values].flat().map((value) => (typeof value === 'string' ? value : Buffer.from(value.base64, 'base64')));
}

/** The other columns are made from these. */
const COLUMNS = ['time', 'source', 'published', 'signer', 'message', 'trusted', 'untrusted'];
const [TIME, SOURCE, PUBLISHED, SIGNER, MESSAGE, TRUSTED, UNTRUSTED] = [0, 1, 2, 3, 4, 5, 6] as const;
const ALL_COLUMNS = 2 ** COLUMNS.length - 1;
/** A batch keeps these beside its fields. */
const STAMPS = ['__REALTIME_TIMESTAMP', '__MONOTONIC_TIMESTAMP', '__SEQNUM'];
const FRACTION_AT = '2026-12-01T08:15:02.'.length;
const TIME_BYTES = '2026-12-01T08:15:02.123456Z'.length;
/** Fuller batches make buffers of 10 MB in a destination, and half as much memory again, to save 3% of the CPU. */
const BATCH_ROWS = 2048;
const LIMIT = { members: BATCH_LIMIT.entryFields / 2, keyBytes: BATCH_LIMIT.nameBytes };

/** NaN unless it is a safe integer from zero up. */
function integerAt(bytes: Buffer, start: number, end: number): number {
  let value = start < end ? 0 : NaN;
  for (let at = start; at < end; at++)
    value = bytes[at]! >= 48 && bytes[at]! <= 57 ? value * 10 + (bytes[at]! - 48) : NaN;
  return Number.isSafeInteger(value) ? value : NaN;
}

const secondOf = (text: string): number => microsecondsOf(`${text}0Z`);

export class RowParser {
  private readonly ready: [Batch, BatchBuilder][] = [];
  private builder = takeBuilder();
  private shared: [source: SourceKind, published: number | null, signer: string | null] = ['journal', null, null];
  private published: number[] = [];
  private readonly message = new Column({ name: 'MESSAGE', trusted: false });
  private readonly recent = {
    time: new RecentValue(secondOf),
    published: new RecentValue(secondOf),
    source: new RecentValue((text) => SOURCE_KINDS.find((kind) => kind === text)),
    signer: new RecentValue(String),
  };
  private readonly trusted = new MemberScanner(
    (name) => ({ column: new Column({ name, trusted: true }), stamp: STAMPS.indexOf(name) }),
    LIMIT,
  );
  private readonly untrusted = new MemberScanner(
    (name) => ({ column: name === 'MESSAGE' ? this.message : new Column({ name, trusted: false }) }),
    LIMIT,
  );
  private readonly row = new MemberScanner((name) => {
    const number = COLUMNS.indexOf(name);
    return { number, inner: number === TRUSTED ? this.trusted : number === UNTRUSTED ? this.untrusted : undefined };
  }, LIMIT);
  /** Which of the row's members each column is. */
  private readonly places = new Int32Array(COLUMNS.length);

  /** False, with nothing added, when the text is not a row. */
  add(text: Text, start: number): boolean {
    const { row, places, trusted, untrusted } = this;
    const { bytes } = text;
    if (!row.scanAll(text, start) || !this.findColumns()) return false;
    const stamps = [this.timeAt(text, places[TIME]!, this.recent.time), NaN, NaN];
    for (let index = 0; index < trusted.count; index++) {
      const { stamp } = trusted.keys[index]!;
      if (stamp >= 0) stamps[stamp] = integerAt(bytes, trusted.starts[index]!, trusted.ends[index]!);
    }
    const [realtime = NaN, monotonic = NaN, seqnum = NaN] = stamps;
    // With no sequence number, distinct rows would get one id.
    if (!(realtime >= 0 && monotonic >= 0 && seqnum >= 0) || !this.share(text)) return false;

    for (let index = 0; index < trusted.count; index++) {
      const { column, stamp } = trusted.keys[index]!;
      if (stamp < 0) this.addValue(column, trusted, index, text);
    }
    let hasMessage = false;
    for (let index = 0; index < untrusted.count; index++) {
      const { column } = untrusted.keys[index]!;
      hasMessage ||= column === this.message;
      this.addValue(column, untrusted, index, text);
    }
    if (!hasMessage && row.types[places[MESSAGE]!] !== Type.Json)
      this.addValue(this.message, row, places[MESSAGE]!, text);
    this.builder.endEntry(realtime, monotonic, seqnum);
    if (this.builder.full || this.builder.entryCount === BATCH_ROWS) this.flush();
    return true;
  }

  flush(): void {
    if (this.builder.entryCount === 0) return;
    const publishedEach = this.published.length > 0 ? Float64Array.from(this.published) : undefined;
    this.ready.push([makeBatch({ ...this.builder.build(...this.shared), publishedEach }), this.builder]);
    this.published = [];
    this.builder = takeBuilder();
  }

  /** Takes the closed batches. Each is valid until the next is asked for. */
  *batches(): Generator<Batch> {
    for (const [batch, builder] of this.ready.splice(0)) {
      yield batch;
      giveBack(builder);
    }
  }

  /** Forgets the rows that have not been taken. */
  discard(): void {
    this.flush();
    this.ready.length = 0;
  }

  private findColumns(): boolean {
    const { row, places } = this;
    let found = 0;
    for (let index = 0; index < row.count; index++) {
      const { number, inner } = row.keys[index]!;
      if (number < 0 || (inner && row.types[index] !== Type.Json)) continue;
      places[number] = index;
      found |= 1 << number;
    }
    return found === ALL_COLUMNS;
  }

  /** NaN when it is no time. */
  private timeAt(text: Text, place: number, seconds: RecentValue<number>): number {
    const start = this.row.starts[place]!;
    const end = this.row.ends[place]!;
    if (end - start !== TIME_BYTES || text.bytes[end - 1] !== 90)
      return microsecondsOf(this.row.textOf(text.bytes, place));
    return seconds.of(text, start, start + FRACTION_AT) + integerAt(text.bytes, start + FRACTION_AT, end - 1);
  }

  private textAt<Value>(text: Text, place: number, recent: RecentValue<Value>): Value {
    return recent.of(text, this.row.starts[place]!, this.row.ends[place]!);
  }

  /** Starts a new batch unless the row has what this one's rows share. */
  private share(text: Text): boolean {
    const { row, places, recent } = this;
    const source = this.textAt(text, places[SOURCE]!, recent.source);
    const [publishedAt, signerAt] = [places[PUBLISHED]!, places[SIGNER]!];
    const published = row.types[publishedAt] === Type.Json ? null : this.timeAt(text, publishedAt, recent.published);
    const signer = row.types[signerAt] === Type.Json ? null : this.textAt(text, signerAt, recent.signer);
    // A key is base64url, which needs no escapes.
    if (!source || Number.isNaN(published) || row.types[signerAt] === Type.Escaped) return false;
    const [lastSource, lastPublished, lastSigner] = this.shared;
    if (source !== lastSource || signer !== lastSigner || (published === null) !== (lastPublished === null))
      this.flush();
    if (this.builder.entryCount === 0) this.shared = [source, published, signer];
    if (published !== null) this.published.push(published);
    return true;
  }

  private addValue(column: Column, from: MemberScanner<object>, index: number, { bytes, view }: Text): void {
    const start = from.starts[index]!;
    const end = from.ends[index]!;
    const type = from.types[index];
    const values =
      type === Type.Plain ? undefined : type === Type.Escaped ? [from.unescaped[index]!] : ourValues(bytes, start, end);
    if (!values) this.builder.addValue(column, view, start, end, type === Type.Json);
    else for (const value of values) this.builder.add(column.field.name, column.field.trusted, value);
  }
}

function addOrFail(parser: RowParser, bytes: Buffer): void {
  if (parser.add({ bytes, view: viewOf(bytes), end: bytes.length }, 0)) return;
  throw new Failure(`This is not a journalcast row: ${bytes.toString('utf8', 0, 100)}`);
}

export function batchOfRow(line: Buffer): Batch {
  const parser = new RowParser();
  addOrFail(parser, line.at(-1) === 10 ? line.subarray(0, -1) : line);
  parser.flush();
  return parser.batches().next().value as Batch;
}

/** For the rows of a query. */
export async function* batchesOfRows(rows: AsyncIterable<unknown> | Iterable<unknown>): AsyncGenerator<Batch> {
  const parser = new RowParser();
  for await (const row of rows) {
    addOrFail(parser, Buffer.from(exactJson(row)));
    for (const batch of parser.batches()) yield batch;
  }
  parser.flush();
  yield* parser.batches();
}
