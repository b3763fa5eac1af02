import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Parcel, Reject } from '../src/pipeline/contracts.ts';
import { DirectoryRejects } from '../src/pipeline/directory-rejects.ts';
import { AcknowledgedPrefix } from '../src/pipeline/prefix.ts';
import { pump, type PumpOptions } from '../src/pipeline/pump.ts';
import { batchOf } from './support/batches.ts';
import { scratch } from './support/fixtures.ts';
import { listOf, payloadOf } from './support/rejects.ts';

const REJECT: Reject = {
  kind: 'refused',
  reason: 'no',
  payload: Buffer.from('{}'),
  published: 1,
  attributes: {},
  dictionary: null,
};

function start(count: number, send: Parcel['send'], options: Partial<PumpOptions> = {}) {
  const state = { taken: 0, settled: [] as boolean[] };
  const close = async () => {};
  const done = pump({
    source: {
      async *deliveries(stop) {
        while (state.taken < count && !stop.aborted) {
          state.taken++;
          yield { content: batchOf([{}]), settle: (durable) => void state.settled.push(durable) };
        }
      },
      close,
    },
    destination: { windowBytes: 3e6, prepare: () => ({ bytes: 1e6, send }), close },
    rejects: new DirectoryRejects(scratch()),
    stop: new AbortController().signal,
    retry: { deadlineMs: 50, maxBackoffMs: 100 },
    ...options,
  });
  return { state, done };
}

test('errors of any kind, and silence, are retried', async () => {
  const attempts = [() => Promise.reject(new TypeError('odd')), () => new Promise<never>(() => {}), async () => []];
  const { state, done } = start(1, () => attempts.shift()!());
  await done;
  expect(attempts).toEqual([]);
  expect(state.settled).toEqual([true]);
});

test("one attempt's deadline does not reach the listener of another that has ended", async () => {
  const aborted: number[] = [];
  let calls = 0;
  const { state, done } = start(12, (signal) => {
    const call = calls++;
    if (call % 2 === 0) signal.addEventListener('abort', () => aborted.push(call));
    expect(signal.aborted).toBe(false);
    return call === 8 ? new Promise<never>(() => {}) : Promise.resolve([]);
  });
  await done;
  expect([aborted, calls]).toEqual([[8], 13]);
  expect(state.settled).toEqual(Array(12).fill(true));
});

test('a full window stops the source, and a stop gives up on what hangs', async () => {
  const stop = new AbortController();
  const { state, done } = start(100, () => new Promise(() => {}), { stop: stop.signal, drainMs: 50 });
  await sleep(200);
  expect(state).toEqual({ taken: 3, settled: [] });
  stop.abort();
  await done;
  expect(state.settled).toEqual([false, false, false]);
});

test('a batch is not durable until its rejects are stored', async () => {
  const rejects = new DirectoryRejects(scratch());
  const put = rejects.put.bind(rejects);
  rejects.put = () => Promise.reject(new Error('disk full'));
  const { state, done } = start(1, async () => [REJECT], { rejects, retry: { deadlineMs: 5000, maxBackoffMs: 100 } });
  await sleep(200);
  expect(state.settled).toEqual([]);
  rejects.put = put;
  await done;
  expect(state.settled).toEqual([true]);
  const [stored] = await listOf(rejects);
  expect(await payloadOf(rejects, stored)).toEqual(REJECT.payload);
});

test('a checkpoint is committed only when nothing before it is missing', () => {
  const property = fc.property(fc.shuffledSubarray([0, 1, 2, 3, 4, 5, 6, 7]), fc.nat(8), (order, failing) => {
    let committed = -1;
    const prefix = new AcknowledgedPrefix<number>((checkpoint) => (committed = checkpoint));
    const settles = Array.from({ length: 8 }, (_, index) => prefix.add(index));
    const durable = Array(9).fill(false);
    for (const index of order) {
      settles[index]((durable[index] = index !== failing));
      expect(committed).toBe(durable.indexOf(false) - 1);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
