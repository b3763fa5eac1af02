// The encoder's copy of a batch. V8 reads an array about twice as fast when it is a constant of the module, so these
// are sized for the limits, once, and each module destructures them. Pages that no batch reaches cost no memory.
import { Failure } from '../../system/errors.ts';
import { firstItem, type Batch } from '../batch.ts';
import { BATCH_LIMIT } from '../limits.ts';
import { perItem, perPair } from './layout.ts';

export const workspace = {
  bytes: Buffer.alloc(BATCH_LIMIT.bytes),
  items: perItem(),
  pairStart: perPair(),
  pairEnd: perPair(),
  /** Each pair's field, by its number on the wire. */
  wireField: perPair(),
  /** Each field's latest pair. */
  latest: perPair(),
};
const { bytes, items, pairStart, pairEnd, wireField, latest } = workspace;

/** `rank` has each field's number on the wire. */
export function loadWorkspace(batch: Batch, rank: Int32Array): void {
  const { pairCount, pairField } = batch;
  // Only a row that journalcast did not write can be so large.
  if (batch.bytes.length > bytes.length)
    throw new Failure(`A row has over ${bytes.length} bytes, which no message holds. Send it to another destination.`);
  bytes.set(batch.bytes);
  items.set(batch.items.subarray(0, firstItem(batch, batch.entryCount)));
  pairStart.set(batch.pairStart.subarray(0, pairCount));
  pairEnd.set(batch.pairEnd.subarray(0, pairCount));
  latest.fill(-1, 0, rank.length);
  for (let pair = 0; pair < pairCount; pair++) wireField[pair] = rank[pairField[pair]!]!;
}
