import type { Field } from './batch.ts';

/** A field whose values hardly ever came again in a large batch, such as an id, is not searched in the next few. */
const UNIQUE = { leastSearches: 4096, mostFound: 0.02, batches: 15 };

/** A field that a loop adds to often. It holds what the last builder knows of it, which saves a look-up for each value. */
export class Column {
  /** The rest is about the batch with this id. */
  batchId = 0;
  number = 0;
  lastPair = -1;
  /** Of that pair's value. It tells most others from it at one look. */
  lastEnding = 0;
  isSearched = true;
  searches = 0;
  finds = 0;
  private unsearchedBatches = 0;
  readonly nameLength: number;

  constructor(readonly field: Field) {
    this.nameLength = field.name.length;
  }

  begin(batchId: number, number: number): void {
    const isUnique = this.searches >= UNIQUE.leastSearches && this.finds < UNIQUE.mostFound * this.searches;
    this.unsearchedBatches = isUnique ? UNIQUE.batches : Math.max(0, this.unsearchedBatches - 1);
    this.isSearched = this.unsearchedBatches === 0;
    this.searches = this.finds = 0;
    this.batchId = batchId;
    this.number = number;
    this.lastPair = -1;
  }
}
