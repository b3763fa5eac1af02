import { ReusableController } from '../system/spare-controllers.ts';
import { warnSparingly } from '../telemetry/log.ts';
import { stats } from '../telemetry/stats.ts';
import { vitals } from '../telemetry/vitals.ts';
import type { Delivery, Destination, Parcel, RejectStore, Source } from './contracts.ts';
import type { Filter } from './filter.ts';
import { isReject, rejectId } from './reject.ts';
import { DEFAULT_RETRY, retryForever, type RetryPolicy } from './retry.ts';

export interface PumpOptions {
  readonly source: Source;
  readonly destination: Destination;
  readonly rejects: Pick<RejectStore, 'put' | 'close'>;
  /** Applied to each batch on its way. */
  readonly filter?: Filter;
  /** Ends the source. What is in flight then has `drainMs` to get through. */
  readonly stop: AbortSignal;
  readonly drainMs?: number;
  readonly retry?: RetryPolicy;
}

const DEFAULT_WINDOW_BYTES = 32 * 1024 * 1024;
/** Roughly what a parcel's timers, promises and request hold, besides its bytes. */
const PARCEL_OVERHEAD_BYTES = 8 * 1024;
/** Cloud Run kills ten seconds after SIGTERM. */
const DEFAULT_DRAIN_MS = 7000;

class Pump {
  unsettled = 0;
  private bytesInFlight = 0;
  private readonly inFlight = new Set<AbortController>();
  private gaveUp = false;
  private onSettled = (): void => undefined;

  private readonly sendPolicy: RetryPolicy;

  constructor(private readonly options: PumpOptions) {
    const { retry = DEFAULT_RETRY, destination } = options;
    this.sendPolicy = { ...retry, deadlineMs: retry.deadlineMs + (destination.holdMs ?? 0) };
  }

  async run(): Promise<void> {
    const { source, destination, stop } = this.options;
    const windowBytes = destination.windowBytes ?? DEFAULT_WINDOW_BYTES;
    try {
      for await (const delivery of source.deliveries(stop, () => destination.flush?.())) {
        this.start(delivery);
        if (this.bytesInFlight >= windowBytes) await this.drainTo(windowBytes - 1);
        if (this.gaveUp) break;
      }
    } finally {
      await this.drainTo(0);
    }
  }

  giveUp(): void {
    this.gaveUp = true;
    for (const controller of this.inFlight) controller.abort();
  }

  private async drainTo(bytes: number): Promise<void> {
    this.options.destination.flush?.();
    while (this.bytesInFlight > bytes) await new Promise<void>((resolve) => (this.onSettled = resolve));
  }

  private start({ content, abandon = ReusableController.take(), settle }: Delivery): void {
    const parcel: Parcel = isReject(content)
      ? { bytes: content.payload.length, send: () => Promise.resolve([content]) }
      : this.options.destination.prepare(this.options.filter?.(content) ?? content);
    const entries = isReject(content) ? 0 : content.entryCount;
    const rawBytes = isReject(content) ? 0 : content.expandedBytes;
    const cost = parcel.bytes + PARCEL_OVERHEAD_BYTES;
    if (this.gaveUp) abandon.abort();
    this.inFlight.add(abandon);
    this.bytesInFlight += cost;
    void this.deliver(parcel, abandon.signal).then((durable) => {
      if (durable) {
        vitals.delivered();
        stats.batches++;
        stats.entries += entries;
        stats.rawBytes += rawBytes;
        stats.sentBytes += parcel.bytes;
      } else if (this.gaveUp) this.unsettled++;
      this.inFlight.delete(abandon);
      this.bytesInFlight -= cost;
      settle(durable);
      abandon.giveBack();
      this.onSettled();
    });
  }

  /** False only when cancelled. */
  private async deliver(parcel: Parcel, cancel: AbortSignal): Promise<boolean> {
    const { rejects, retry } = this.options;
    try {
      for (const reject of await retryForever('Delivery', (signal) => parcel.send(signal), cancel, this.sendPolicy)) {
        await retryForever('Storing a reject', (signal) => rejects.put(reject, signal), cancel, retry);
        stats.rejects++;
        warnSparingly(`Set aside a reject (${reject.kind}); see "journalcast rejects list"`, {
          id: rejectId(reject),
          cause: reject.reason,
        });
      }
      return true;
    } catch {
      return false;
    }
  }
}

/** Moves batches from a source to a destination until the source ends, then closes both. */
export async function pump(options: PumpOptions): Promise<void> {
  const { source, destination, rejects, stop, drainMs = DEFAULT_DRAIN_MS } = options;
  const running = new Pump(options);
  let timer: NodeJS.Timeout | undefined;
  const drain = (): void => {
    timer = setTimeout(() => running.giveUp(), drainMs);
    destination.flush?.();
  };
  if (stop.aborted) drain();
  else stop.addEventListener('abort', drain);
  try {
    await running.run();
  } finally {
    stop.removeEventListener('abort', drain);
    clearTimeout(timer);
    if (running.unsettled > 0) {
      warnSparingly('Stopped with batches unconfirmed; they will be delivered again', { batches: running.unsettled });
    }
    await source.close();
    await Promise.all([destination.close(), rejects.close()]);
  }
}
