import pRetry from 'p-retry';
import { messageOf, Refusal } from '../system/errors.ts';
import { ReusableController } from '../system/spare-controllers.ts';
import { warnSparingly } from '../telemetry/log.ts';
import { stats } from '../telemetry/stats.ts';
import { vitals } from '../telemetry/vitals.ts';

export interface RetryPolicy {
  /** For the first attempt. Each later one gets that much more, so that a slow link still gets a large batch through. */
  readonly deadlineMs: number;
  readonly maxBackoffMs: number;
}

export const DEFAULT_RETRY: RetryPolicy = { deadlineMs: 20_000, maxBackoffMs: 30_000 };
const MAX_DEADLINE_FACTOR = 30;
const always = (): boolean => true;

/** Stops waiting at the deadline or on `cancel`, whether or not the operation heeds its signal. */
async function attempt<T>(
  operation: (signal: AbortSignal) => Promise<T>,
  deadlineMs: number,
  cancel: AbortSignal,
): Promise<T> {
  const controller = ReusableController.take();
  let stopWaiting: (error: Error) => void;
  const abort = (): void => {
    const error = new Error(cancel.aborted ? 'given up' : `no answer within ${deadlineMs / 1000} s`);
    stopWaiting(error);
    controller.abort(error);
  };
  const timer = setTimeout(abort, deadlineMs);
  cancel.addEventListener('abort', abort);
  vitals.expectWithin(deadlineMs);
  try {
    const result = await new Promise<T>((resolve, reject) => {
      stopWaiting = reject;
      operation(controller.signal).then(resolve, reject);
    });
    controller.giveBack();
    return result;
  } catch (cause) {
    // p-retry gives up on a TypeError, and nothing here may be given up on.
    throw new Error(messageOf(cause), { cause });
  } finally {
    clearTimeout(timer);
    cancel.removeEventListener('abort', abort);
  }
}

/** The one retry policy: every failure, for ever, with jittered backoff. Rejects only on `cancel`. */
export function retryForever<T>(
  what: string,
  operation: (signal: AbortSignal) => Promise<T>,
  cancel: AbortSignal,
  policy = DEFAULT_RETRY,
): Promise<T> {
  return pRetry((number) => attempt(operation, policy.deadlineMs * Math.min(number, MAX_DEADLINE_FACTOR), cancel), {
    retries: Infinity,
    minTimeout: 100,
    maxTimeout: policy.maxBackoffMs,
    randomize: true,
    signal: cancel,
    // These are p-retry's defaults. Left to fill them in, it takes twenty times as long for a call that succeeds.
    factor: 2,
    maxRetryTime: Infinity,
    shouldRetry: always,
    shouldConsumeRetry: always,
    onFailedAttempt: ({ error }) => {
      if (cancel.aborted) return;
      stats.retries++;
      vitals.failed(error.message);
      warnSparingly(`${what} failed, and is being retried`, { cause: error.message });
    },
  });
}

/** For reading, where giving up loses nothing: a `Refusal` is thrown at once, and the rest is retried. */
export async function retryUnlessRefused<T>(
  what: string,
  operation: (signal: AbortSignal) => Promise<T>,
  cancel: AbortSignal,
): Promise<T> {
  const refusalAsResult = (error: unknown): Refusal => {
    if (error instanceof Refusal) return error;
    throw error;
  };
  const result = await retryForever(what, (signal) => operation(signal).catch(refusalAsResult), cancel);
  if (result instanceof Refusal) throw result;
  return result;
}
