import type { Batch } from '../../batch/batch.ts';
import { formatAddress, type BigQueryAddress } from '../../pipeline/address.ts';
import type { Destination, Parcel, Reject } from '../../pipeline/contracts.ts';
import { ROW_COLUMNS } from '../../row/schema.ts';
import { explain } from './advice.ts';
import { Appender } from './appender.ts';
import { Connection } from './connection.ts';
import { storageEndpoint, type BigQueryEndpoints } from './endpoints.ts';
import { encodeEntries, jsonLineOf, type EntryRows } from './entry-rows.ts';
import { TableWatch } from './table-watch.ts';

/** Two times, an end, a mark and a place in the queue. */
const BOOKKEEPING_BYTES_A_ROW = 32;

class BigQueryDestination implements Destination {
  constructor(
    private readonly address: BigQueryAddress,
    private readonly appender: Appender,
    private readonly table: TableWatch,
  ) {}

  prepare(batch: Batch): Parcel {
    const { published } = batch;
    const entries = encodeEntries(batch, this.table.window());
    return {
      bytes: entries.rows.bytes + batch.entryCount * BOOKKEEPING_BYTES_A_ROW,
      // A closure could keep the batch alive.
      send: this.send.bind(this, entries, published),
    };
  }

  flush(): void {
    this.appender.flush();
  }

  async close(): Promise<void> {
    this.table.close();
    await this.appender.close();
  }

  private async send(entries: EntryRows, published: number | null, signal: AbortSignal): Promise<Reject[]> {
    const { address } = this;
    try {
      await this.refuseExpired(entries);
      await this.appender.append(entries.rows, signal);
    } catch (error) {
      throw explain(`write to ${formatAddress(address)}`, error, address, 'write');
    }
    return [...entries.rows.refusals]
      .sort(([a], [b]) => a - b)
      .map(([entry, reason]) => {
        const payload = jsonLineOf(entries, entry);
        return { kind: 'refused', reason, payload, published, attributes: {}, dictionary: null };
      });
  }

  private async refuseExpired({ rows, times, oldest }: EntryRows): Promise<void> {
    const expiredBefore = await this.table.expiredBefore(oldest);
    if (oldest >= expiredBefore) return;
    times.forEach((time, entry) => {
      if (time < expiredBefore && !rows.isSettled(entry)) rows.markRefused(entry, "The row's partition has expired.");
    });
  }
}

/** Appends to the table's default stream, at least once. */
export async function openBigQuery(address: BigQueryAddress, endpoints: BigQueryEndpoints): Promise<Destination> {
  const appender = new Appender(new Connection(address, ROW_COLUMNS, storageEndpoint(endpoints)));
  return new BigQueryDestination(address, appender, await TableWatch.open(address, endpoints));
}
