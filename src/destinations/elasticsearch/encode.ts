import { createHash } from 'node:crypto';
import { pairValue, type Batch } from '../../batch/batch.ts';
import { ByteWriter, literal, type Literal } from '../../batch/byte-writer.ts';
import { NONE } from '../../row/arrangement.ts';
import { RowJson } from '../../row/json-lines.ts';
import { pooledConcat } from '../../system/buffer-pool.ts';
import { Documents } from './documents.ts';
import { unindexablePairs } from './indexable.ts';
import { DAY_MICROSECONDS, indexOfDay } from './indices.ts';
import { overflowOf } from './overflow.ts';

const json = new RowJson();
const out = new ByteWriter(1 << 16);

/** `create` never replaces a document, and needs only the right to append. */
function actionStart(index: string, day: number): Literal {
  return literal(`{"create":{"_index":"${indexOfDay(index, day)}","_id":"`);
}

/** Tells senders apart in 128 bits, whatever the length of their names. */
function actionEnd(batch: Batch, host: number): Literal {
  const sender = createHash('sha256').update(JSON.stringify(batch.signer));
  if (host !== NONE) sender.update(pairValue(batch, host));
  return literal(`.${sender.digest('base64url').slice(0, 22)}"}}\n`);
}

/**
 * Writes an action line and a row for each entry. A document's id has the row's time and host as well as its id and
 * signer, as the `logs` view does: equal lines of equally named files share an id, on any host and after a rotation.
 */
export function encodeDocuments(batch: Batch, index: string): Documents {
  const { row } = json;
  const ends = new Uint32Array(batch.entryCount);
  const exactRows = new Map<number, Buffer>();
  const unindexable = unindexablePairs(batch);
  const actionStarts = new Map<number, Literal>();
  const actionEnds = new Map<number, Literal>();
  json.load(batch);
  out.length = 0;
  for (let entry = 0; entry < batch.entryCount; entry++) {
    row.select(entry);
    const time = batch.realtime[entry]!;
    const day = Math.floor(time / DAY_MICROSECONDS);
    let start = actionStarts.get(day);
    if (!start) actionStarts.set(day, (start = actionStart(index, day)));
    let end = actionEnds.get(row.host);
    if (!end) actionEnds.set(row.host, (end = actionEnd(batch, row.host)));
    out.literal(start);
    row.writeId(out);
    out.byte(46);
    out.decimal(time);
    out.literal(end);

    const overflow = unindexable.size > 0 && overflowOf(batch, entry, row.message, unindexable);
    if (overflow) {
      exactRows.set(entry, selectedRow(entry));
      row.omit(overflow.fields);
    }
    json.writeOpen(out, entry);
    if (overflow) out.text(`,"overflow":${overflow.json}`);
    out.ascii('}\n');
    ends[entry] = out.length;
  }
  return new Documents(pooledConcat([out.written()]), ends, exactRows, batch.published);
}

function selectedRow(entry: number): Buffer {
  const line = new ByteWriter();
  json.writeOpen(line, entry);
  line.ascii('}\n');
  return line.take();
}
