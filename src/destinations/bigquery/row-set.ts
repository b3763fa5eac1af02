import { heldBytes, recycle } from '../../system/buffer-pool.ts';

const NOTHING = Buffer.alloc(0);

/** Serialized rows, and what has become of each. It outlives a failed attempt, so the next sends only what is left. */
export class RowSet {
  /** The reason for each row that BigQuery will not take. */
  readonly refusals = new Map<number, string>();
  private readonly settled: Uint8Array;

  /** Takes over `buffer`, and recycles it. Each row begins with ROW_TAG. Row `r` ends at `ends[r]`, where the next one starts. */
  constructor(
    private buffer: Buffer,
    private readonly ends: ArrayLike<number>,
  ) {
    this.settled = new Uint8Array(ends.length);
  }

  get bytes(): number {
    return heldBytes(this.buffer);
  }

  get count(): number {
    return this.ends.length;
  }

  size(row: number): number {
    return this.ends[row]! - this.start(row);
  }

  /** The rows from `first` to just before `end`. */
  slice(first: number, end: number): Buffer {
    return this.buffer.subarray(this.start(first), this.start(end));
  }

  isSettled(row: number): boolean {
    return this.settled[row] === 1;
  }

  markStored(first: number, end: number): void {
    this.settled.fill(1, first, end);
  }

  markRefused(row: number, reason: string): void {
    this.settled[row] = 1;
    this.refusals.set(row, reason);
  }

  /** Lets go of the bytes, once every row is stored. */
  release(): void {
    recycle(this.buffer);
    this.buffer = NOTHING;
  }

  private start(row: number): number {
    return row === 0 ? 0 : this.ends[row - 1]!;
  }
}
