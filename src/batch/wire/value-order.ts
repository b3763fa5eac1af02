import { BATCH_LIMIT } from '../limits.ts';
import { perPair } from './layout.ts';

/** For each value of the batch at hand, in order of first use: its field, and the entry and context that first used it. */
export const newValues = {
  valueField: perPair(),
  valueEntry: perPair(),
  valueContext: perPair(),
  order: perPair(),
};
const { valueField, valueContext, order } = newValues;
const halfway = perPair();
const halfwayField = perPair();
/** Those of the fields come first, then those of the contexts. */
const starts = new Int32Array(BATCH_LIMIT.pairs + BATCH_LIMIT.entries);

/** Leaves in `order` how values are written: by field, then by context, so that each follows one like it. */
export function sortValues(count: number, fieldCount: number, contextCount: number): void {
  starts.fill(0, 0, fieldCount + contextCount);
  for (let i = 0; i < count; i++) {
    starts[valueField[i]!]!++;
    starts[fieldCount + valueContext[i]!]!++;
  }
  for (let bucket = 0, start = 0; bucket < fieldCount + contextCount; bucket++) {
    if (bucket === fieldCount) start = 0;
    const size = starts[bucket]!;
    starts[bucket] = start;
    start += size;
  }
  for (let i = 0; i < count; i++) {
    const to = starts[fieldCount + valueContext[i]!]!++;
    halfway[to] = i;
    halfwayField[to] = valueField[i]!;
  }
  for (let i = 0; i < count; i++) order[starts[halfwayField[i]!]!++] = halfway[i]!;
}
