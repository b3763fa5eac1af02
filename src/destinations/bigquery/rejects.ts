import { ByteWriter } from '../../batch/byte-writer.ts';
import { formatAddress, type BigQueryAddress } from '../../pipeline/address.ts';
import type { Reject, RejectStore, RejectSummary } from '../../pipeline/contracts.ts';
import { rejectId } from '../../pipeline/reject.ts';
import { Failure } from '../../system/errors.ts';
import { explain } from './advice.ts';
import { Appender } from './appender.ts';
import { Connection } from './connection.ts';
import { storageEndpoint, type BigQueryEndpoints } from './endpoints.ts';
import { beginValue, endValue, ROW_TAG, tagOf, writeValue } from './proto.ts';
import { runQuery, type QueryJob } from './query-job.ts';
import type { BigQueryRest } from './rest.ts';
import { RowSet } from './row-set.ts';
import { REJECT_COLUMNS, rejectsAddress, sqlName } from './tables.ts';

/** Fits an append, and in base64 a page of results. */
const PART_BYTES = 4 * 1024 * 1024;
/** BigQuery's reason may quote the whole value. */
const MAX_REASON_LENGTH = 4096;
const REMOVE_DEADLINE_MS = 60_000;
/** A tombstone has the time of the reject that it cancels, so no two clocks are compared, and it wins the tie. */
const LATEST_FIRST = 'ORDER BY time DESC, removed DESC';

type Values = Record<string, number | string | Buffer | null>;
type Listed = Omit<RejectSummary, 'attributes'> & { attributes: string };

function oneRow(values: Values): RowSet {
  const out = new ByteWriter();
  const start = beginValue(out, ROW_TAG);
  for (const [name, value] of Object.entries(values)) writeValue(out, tagOf(REJECT_COLUMNS, name), value);
  endValue(out, start);
  return new RowSet(out.buffer, [out.length]);
}

/** Only ever appends: BigQuery limits changes to fresh rows, and bills each by the partition. */
class BigQueryRejects implements RejectStore {
  private readonly table: BigQueryAddress;
  private appender: Appender | undefined;
  private rest: BigQueryRest | undefined;
  private lastTime = 0;

  constructor(
    private readonly address: BigQueryAddress,
    private readonly endpoints: BigQueryEndpoints,
  ) {
    this.table = rejectsAddress(address);
  }

  async put(reject: Reject, signal: AbortSignal): Promise<void> {
    const { kind, published, dictionary, payload } = reject;
    const id = rejectId(reject);
    const time = (this.lastTime = Math.max(Date.now() * 1000, this.lastTime + 1));
    const partOf = (part: number): Values => {
      return { id, time, part, payload: payload.subarray(part * PART_BYTES, (part + 1) * PART_BYTES) };
    };
    // Part 0 goes last, so that a reject that can be listed is whole.
    for (let part = 1; part * PART_BYTES < payload.length; part++) await this.append(partOf(part), signal);
    const reason = reject.reason.slice(0, MAX_REASON_LENGTH);
    const attributes = JSON.stringify(reject.attributes);
    await this.append({ ...partOf(0), kind, reason, published, attributes, dictionary, size: payload.length }, signal);
  }

  async *list(dictionary = ''): AsyncGenerator<RejectSummary> {
    const rows = this.query<Listed>({
      query: `
        SELECT id, UNIX_MICROS(time) AS time, kind, reason, UNIX_MICROS(published) AS published, attributes,
          dictionary, size AS bytes
        FROM (
          SELECT id, time, removed, kind, reason, published, attributes, dictionary, size
          FROM ${sqlName(this.table)}
          WHERE part = 0
          QUALIFY ROW_NUMBER() OVER (PARTITION BY id ${LATEST_FIRST}) = 1
        )
        WHERE removed IS NULL AND (@dictionary = '' OR dictionary = @dictionary)
        ORDER BY time, id`,
      parameters: { dictionary: { type: 'STRING', value: dictionary } },
    });
    for await (const row of rows) yield { ...row, attributes: JSON.parse(row.attributes) as Reject['attributes'] };
  }

  async *payloads(summaries: readonly RejectSummary[]): AsyncGenerator<[RejectSummary, Buffer]> {
    const wanted = new Map(summaries.map((summary) => [summary.id, summary]));
    // Part 0 comes last, as it was written, and so ends each reject.
    const rows = this.query<{ id: string; part: number; removed: string | null; payload: string | null }>({
      query: `
        SELECT id, part, removed, payload
        FROM ${sqlName(this.table)}
        WHERE id IN UNNEST(SPLIT(@ids, ',')) AND time >= TIMESTAMP_MICROS(@since)
        QUALIFY ROW_NUMBER() OVER (PARTITION BY id, part ${LATEST_FIRST}) = 1
        ORDER BY id, part DESC`,
      parameters: {
        ids: { type: 'STRING', value: [...wanted.keys()].join() },
        since: { type: 'INT64', value: String(Math.min(...summaries.map(({ time }) => time))) },
      },
    });
    let parts: { id: string; bytes: Buffer }[] = [];
    for await (const { id, part, removed, payload } of rows) {
      parts = [{ id, bytes: Buffer.from(payload ?? '', 'base64') }, ...parts.filter((earlier) => earlier.id === id)];
      if (part !== 0 || removed !== null) continue;
      const summary = wanted.get(id)!;
      const whole = Buffer.concat(parts.map(({ bytes }) => bytes));
      if (whole.length !== summary.bytes) {
        throw new Failure(
          `The reject ${id} in ${formatAddress(this.table)} has ${whole.length} of its ${summary.bytes} bytes. ` +
            'Restore the rows that were deleted from that table.',
        );
      }
      yield [summary, whole];
    }
  }

  async remove({ id, time }: RejectSummary): Promise<void> {
    await this.append({ id, time, part: 0, removed: Date.now() * 1000 }, AbortSignal.timeout(REMOVE_DEADLINE_MS));
  }

  async close(): Promise<void> {
    await this.appender?.close();
  }

  private async append(values: Values, signal: AbortSignal): Promise<void> {
    const { address, table } = this;
    const rows = oneRow(values);
    try {
      this.appender ??= new Appender(new Connection(table, REJECT_COLUMNS, storageEndpoint(this.endpoints)));
      await this.appender.append(rows, signal);
    } catch (error) {
      throw explain(`write to ${formatAddress(table)}`, error, address, 'write');
    }
    const refusal = rows.refusals.get(0);
    if (refusal === undefined) return;
    throw new Failure(
      `${formatAddress(table)} refused a reject (${refusal}). Check this machine's clock, or keep rejects elsewhere with --rejects.`,
    );
  }

  private async *query<Row>(job: QueryJob): AsyncGenerator<Row> {
    const { address } = this;
    const { BigQueryRest } = await import('./rest.ts');
    try {
      this.rest ??= new BigQueryRest(address.project, this.endpoints);
      yield* runQuery(this.rest, job) as AsyncGenerator<Row>;
    } catch (error) {
      throw explain(`read ${formatAddress(this.table)}`, error, address, 'query');
    }
  }
}

/** The side table `TABLE_rejects` of the table at `address`. Connects at first use. */
export function openBigQueryRejects(address: BigQueryAddress, endpoints: BigQueryEndpoints): RejectStore {
  return new BigQueryRejects(address, endpoints);
}
