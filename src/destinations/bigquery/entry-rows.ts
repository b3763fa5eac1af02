import { firstItem, publishedOf, type Batch } from '../../batch/batch.ts';
import { ByteWriter } from '../../batch/byte-writer.ts';
import { NONE } from '../../row/arrangement.ts';
import { RowEncoder } from '../../row/encoder.ts';
import { writeTime } from '../../row/json-text.ts';
import { ROW_COLUMNS } from '../../row/schema.ts';
import { pooled } from '../../system/buffer-pool.ts';
import { beginValue, endValue, readRow, ROW_TAG, tagOf, varintBytes, writeNumber, writeValue } from './proto.ts';
import { RowSet } from './row-set.ts';

const ID = tagOf(ROW_COLUMNS, 'id');
const TIME = tagOf(ROW_COLUMNS, 'time');
const SOURCE = tagOf(ROW_COLUMNS, 'source');
const HOST = tagOf(ROW_COLUMNS, 'host');
const UNIT = tagOf(ROW_COLUMNS, 'unit');
const PUBLISHED = tagOf(ROW_COLUMNS, 'published');
const SIGNER = tagOf(ROW_COLUMNS, 'signer');
const PRIORITY = tagOf(ROW_COLUMNS, 'priority');
const MESSAGE = tagOf(ROW_COLUMNS, 'message');
const TRUSTED = tagOf(ROW_COLUMNS, 'trusted');
const UNTRUSTED = tagOf(ROW_COLUMNS, 'untrusted');
/** The bytes in the length of a value that usually has from 128 to 16,383. */
const LONG = 2;

/** The times that the table takes and keeps, in microseconds. */
export interface TimeWindow {
  readonly earliest: number;
  readonly now: number;
  readonly latest: number;
}

export interface EntryRows {
  readonly rows: RowSet;
  /** Each row's `time` column, and the entry's own time. */
  readonly times: Float64Array;
  readonly realtime: Float64Array;
  /** The least of `times`. */
  readonly oldest: number;
}

const row = new RowEncoder();
const head = new ByteWriter();

/** Seldom too little, so that rows are written once, into the buffer that keeps them. */
function likelySize(batch: Batch): number {
  return Math.ceil(1.05 * batch.expandedBytes) + 6 * firstItem(batch, batch.entryCount) + 280 * batch.entryCount + 64;
}

function writeText(out: ByteWriter, tag: number, pair: number): void {
  if (pair === NONE) return;
  const room = varintBytes(row.sizeOf(pair));
  const start = beginValue(out, tag, room);
  row.writeText(out, pair);
  endValue(out, start, room);
}

function rangeOf(times: Float64Array): { least: number; most: number } {
  let [least, most] = [Infinity, -Infinity];
  for (let i = 0; i < times.length; i++) {
    least = Math.min(least, times[i]!);
    most = Math.max(most, times[i]!);
  }
  return { least, most };
}

export function encodeEntries(batch: Batch, { earliest, now, latest }: TimeWindow): EntryRows {
  const { entryCount } = batch;
  const isTaken = (time: number | null): time is number => time !== null && time >= earliest && time <= latest;
  const realtime = batch.realtime.slice(0, entryCount);
  const { least, most } = rangeOf(realtime);
  // `published` is the same at every redelivery, so the view still removes the duplicate.
  const times =
    isTaken(least) && isTaken(most)
      ? realtime
      : realtime.map((time, entry) => (isTaken(time) ? time : ([publishedOf(batch, entry)].find(isTaken) ?? now)));
  const oldest = times === realtime ? least : rangeOf(times).least;
  const ends = new Uint32Array(entryCount);

  head.length = 0;
  writeValue(head, SOURCE, batch.source);
  writeValue(head, SIGNER, batch.signer);
  if (!batch.publishedEach) writeValue(head, PUBLISHED, batch.published);

  const out = new ByteWriter(pooled(likelySize(batch)));
  row.load(batch);
  for (let entry = 0; entry < entryCount; entry++) {
    row.select(entry);
    const rowStart = beginValue(out, ROW_TAG, LONG);
    let start = beginValue(out, ID);
    row.writeId(out);
    endValue(out, start);
    writeNumber(out, TIME, times[entry]!);
    out.copy(head.view, 0, head.length);
    if (batch.publishedEach) writeValue(out, PUBLISHED, publishedOf(batch, entry));
    writeText(out, HOST, row.host);
    writeText(out, UNIT, row.unit);
    if (row.priority !== NONE) writeNumber(out, PRIORITY, row.priority);
    writeText(out, MESSAGE, row.message);
    start = beginValue(out, TRUSTED, LONG);
    row.writeTrusted(out, times[entry] !== realtime[entry]);
    endValue(out, start, LONG);
    const room = row.untrustedCount > 4 ? LONG : 1;
    start = beginValue(out, UNTRUSTED, room);
    row.writeUntrusted(out);
    endValue(out, start, room);
    endValue(out, rowStart, LONG);
    ends[entry] = out.length;
  }
  return { rows: new RowSet(out.buffer, ends), times, realtime, oldest };
}

/** The line that `jsonLines` gives for the entry. It is made from the row, because the batch is long gone. */
export function jsonLineOf({ rows, times, realtime }: EntryRows, entry: number): Buffer {
  const values = readRow(ROW_COLUMNS, rows.slice(entry, entry + 1));
  const ownTime = realtime[entry]!;
  if (times[entry] !== ownTime) {
    const trusted = values.get('trusted')!.toString();
    values.set('trusted', Buffer.from(trusted.replace(`,"__REALTIME_TIMESTAMP":"${ownTime}"`, '')));
    values.set('time', ownTime);
  }
  const line = new ByteWriter();
  for (const { name, type } of ROW_COLUMNS) {
    const value = values.get(name);
    line.ascii(`${line.length === 0 ? '{' : ','}"${name}":`);
    if (value === undefined) line.ascii('null');
    else if (typeof value !== 'number')
      line.text(type === 'JSON' ? value.toString() : JSON.stringify(value.toString()));
    else if (type === 'INT64') line.decimal(value);
    else {
      line.ascii('"');
      writeTime(line, value);
      line.ascii('"');
    }
  }
  line.ascii('}\n');
  return line.take();
}
