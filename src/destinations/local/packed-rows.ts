import { DuckDBTimestampTZValue, type DuckDBAppender, type DuckDBConnection } from '@duckdb/node-api';
import { publishedOf, type Batch } from '../../batch/batch.ts';
import { ByteWriter } from '../../batch/byte-writer.ts';
import { NONE } from '../../row/arrangement.ts';
import { RowEncoder } from '../../row/encoder.ts';
import { ROW_COLUMNS } from '../../row/schema.ts';
import { SQL_TYPES } from './duckdb.ts';

/** A batch's rows, ready for DuckDB's appender, which takes them with no escaping and no parsing. */
export interface PackedRows extends Pick<Batch, 'source' | 'published' | 'publishedEach' | 'signer'> {
  /** The memory they hold. */
  readonly bytes: number;
  readonly time: Float64Array;
  readonly priority: Int8Array;
  /** Row after row: id, host, unit, message, trusted and untrusted. */
  readonly texts: Buffer;
  /** The length of each of those, or NONE for null. */
  readonly lengths: Int32Array;
}

const TEXTS_IN_A_ROW = 6;

const row = new RowEncoder();
const out = new ByteWriter(1 << 16);

export function packRows(batch: Batch): PackedRows {
  const { source, published, signer, entryCount } = batch;
  const time = batch.realtime.slice(0, entryCount);
  const priority = new Int8Array(entryCount);
  const lengths = new Int32Array(entryCount * TEXTS_IN_A_ROW);
  let count = 0;
  let start = 0;
  const endText = (): void => {
    lengths[count++] = out.length - start;
    start = out.length;
  };
  const nullableText = (pair: number): void => {
    if (pair === NONE) {
      lengths[count++] = NONE;
    } else {
      row.writeText(out, pair);
      endText();
    }
  };
  out.length = 0;
  row.load(batch);
  for (let entry = 0; entry < entryCount; entry++) {
    row.select(entry);
    priority[entry] = row.priority;
    row.writeId(out);
    endText();
    nullableText(row.host);
    nullableText(row.unit);
    nullableText(row.message);
    row.writeTrusted(out);
    endText();
    row.writeUntrusted(out);
    endText();
  }
  const texts = out.take();
  const bytes = texts.length + lengths.byteLength + time.byteLength + priority.byteLength;
  return {
    source,
    published,
    publishedEach: batch.publishedEach?.slice(),
    signer,
    bytes,
    time,
    priority,
    texts,
    lengths,
  };
}

/** Appends in the order of ROW_COLUMNS. */
function append(appender: DuckDBAppender, rows: PackedRows): void {
  const { texts, lengths } = rows;
  let count = 0;
  let start = 0;
  const appendNextText = (): void => {
    const length = lengths[count++]!;
    if (length === NONE) appender.appendNull();
    else appender.appendVarchar(texts.toString('utf8', start, (start += length)));
  };
  rows.time.forEach((time, entry) => {
    appendNextText();
    appender.appendTimestampTZ(new DuckDBTimestampTZValue(BigInt(time)));
    appender.appendVarchar(rows.source);
    appendNextText();
    appendNextText();
    const published = publishedOf(rows, entry);
    if (published === null) appender.appendNull();
    else appender.appendTimestampTZ(new DuckDBTimestampTZValue(BigInt(published)));
    if (rows.signer === null) appender.appendNull();
    else appender.appendVarchar(rows.signer);
    if (rows.priority[entry] === NONE) appender.appendNull();
    else appender.appendBigInt(BigInt(rows.priority[entry]!));
    appendNextText();
    appendNextText();
    appendNextText();
    appender.endRow();
  });
}

/** Loads the rows into a table that lives as long as the connection, and returns the query that reads it. */
export async function stageRows(connection: DuckDBConnection, parcels: readonly PackedRows[]): Promise<string> {
  const columns = ROW_COLUMNS.map(({ name, type }) => `"${name}" ${SQL_TYPES[type]}`);
  await connection.run(`CREATE TEMP TABLE staged (${columns.join(', ')})`);
  const appender = await connection.createAppender('staged');
  try {
    for (const rows of parcels) append(appender, rows);
  } finally {
    appender.closeSync();
  }
  return 'FROM staged';
}
