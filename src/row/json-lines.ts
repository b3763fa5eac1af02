import { publishedOf, type Batch } from '../batch/batch.ts';
import { ByteWriter, literal, type Literal } from '../batch/byte-writer.ts';
import { NONE } from './arrangement.ts';
import { RowEncoder } from './encoder.ts';
import { writeTime } from './json-text.ts';

const UNPUBLISHED = literal(',"published":null');

/** Writes rows as JSON objects: `load` a batch, `row.select` an entry, then `writeOpen`. */
export class RowJson {
  readonly row = new RowEncoder();
  private batch!: Batch;
  private source = literal('');
  private delivery = literal('');
  private readonly scratch = new ByteWriter();
  private lastPublished = { time: NaN, ...UNPUBLISHED };

  load(batch: Batch): void {
    this.row.load(batch);
    this.batch = batch;
    this.source = literal(`","source":"${batch.source}","host":`);
    this.delivery = literal(`,"signer":${JSON.stringify(batch.signer)},"priority":`);
  }

  /** All but the closing brace. */
  writeOpen(out: ByteWriter, entry: number): void {
    const { row, batch } = this;
    out.ascii('{"id":"');
    row.writeId(out);
    out.ascii('","time":"');
    writeTime(out, batch.realtime[entry]!);
    out.literal(this.source);
    row.writeJsonText(out, row.host);
    out.ascii(',"unit":');
    row.writeJsonText(out, row.unit);
    out.literal(this.publishedMember(publishedOf(batch, entry)));
    out.literal(this.delivery);
    if (row.priority === NONE) out.ascii('null');
    else out.decimal(row.priority);
    out.ascii(',"message":');
    row.writeJsonText(out, row.message);
    out.ascii(',"trusted":');
    row.writeTrusted(out);
    out.ascii(',"untrusted":');
    row.writeUntrusted(out);
  }

  private publishedMember(published: number | null): Literal {
    const { scratch, lastPublished } = this;
    if (published === null) return UNPUBLISHED;
    if (published === lastPublished.time) return lastPublished;
    scratch.length = 0;
    scratch.ascii(',"published":"');
    writeTime(scratch, published);
    scratch.byte(34);
    this.lastPublished = { time: published, view: scratch.view, size: scratch.length };
    return this.lastPublished;
  }
}

const json = new RowJson();
const out = new ByteWriter(1 << 16);

/** The batch's rows, one JSON object a line. */
export function jsonLines(batch: Batch): Buffer {
  json.load(batch);
  for (let entry = 0; entry < batch.entryCount; entry++) {
    json.row.select(entry);
    json.writeOpen(out, entry);
    out.ascii('}\n');
  }
  return out.take();
}
