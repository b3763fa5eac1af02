import type { Field } from './batch.ts';

/** A field whose values hardly ever come again, such as an id, is not searched for a few batches. */
const UNIQUE = { searches: 4096, mostFound: 0.02, batches: 16 };

/** A field that a loop adds to often. It holds what the last builder knows of it, which saves a look-up for each value. */
export class Column {
  /** The rest is about the batch with this id. */
  batchId = 0;
  number = 0;
  lastPair = -1;
  /** Of that pair's value. It tells most others from it at one look. */
  lastEnding = 0;
  isSearched = true;
  finds = 0;
  private searches = 0;
  private unsearchedBatches = 0;
  readonly nameLength: number;

  constructor(readonly field: Field) {
    this.nameLength = field.name.length;
  }

  /** It decides early in a batch, before such values have grown the builder's table past the processor's cache. */
  countSearch(): void {
    if (++this.searches !== UNIQUE.searches || this.finds >= UNIQUE.mostFound * UNIQUE.searches) return;
    this.isSearched = false;
    this.unsearchedBatches = UNIQUE.batches;
  }

  begin(batchId: number, number: number): void {
    this.unsearchedBatches = Math.max(0, this.unsearchedBatches - 1);
    this.isSearched = this.unsearchedBatches === 0;
    this.searches = this.finds = 0;
    this.batchId = batchId;
    this.number = number;
    this.lastPair = -1;
  }
}
