import type { Batch } from '../batch/batch.ts';
import type { ReusableController } from '../system/spare-controllers.ts';

/** Yields batches and is told when each is safe. */
export interface Source {
  /**
   * Ends at the end of the input, or soon after `stop`. A batch is valid until the next is asked for.
   * It calls `flush` before it waits for a delivery to settle, since the destination may be waiting for more.
   */
  deliveries(stop: AbortSignal, flush?: () => void): AsyncIterable<Delivery>;
  /** Called when every delivery has settled. Saves what is left to save. */
  close(): Promise<void>;
}

export interface Delivery {
  /** A batch, or a message that could not be read as one. */
  readonly content: Batch | Reject;
  /**
   * The source aborts it when nobody waits for the outcome any more, and the pump when it gives up at shutdown.
   * After `settle` it serves another delivery.
   */
  readonly abandon?: ReusableController;
  /** Called once. `durable` is false when the delivery was abandoned. */
  readonly settle: (durable: boolean) => void;
}

export interface Destination {
  /** How many bytes of parcels may be in flight, where the pump's default is too many. */
  readonly windowBytes?: number;
  /** How long a parcel may wait for others to merge with, on top of the pump's deadline. */
  readonly holdMs?: number;
  /** Serializes a batch, and keeps nothing of its arrays. */
  prepare(batch: Batch): Parcel;
  /** Nothing more is coming for now, so whatever waits to be merged should go. */
  flush?(): void;
  close(): Promise<void>;
}

export interface Parcel {
  /** The memory it holds, which counts against the pump's window. */
  readonly bytes: number;
  /**
   * One attempt. Resolves when every row is durable or among the returned rejects. Any error is retried, for ever.
   * `signal` fires at the pump's deadline: the pump then stops waiting, and the attempt should let go of what it holds.
   */
  send(signal: AbortSignal): Promise<Reject[]>;
}

/** `refused` is a row; the others are whole Pub/Sub messages. */
export type RejectKind = 'refused' | 'damaged' | 'unknown-dictionary' | 'newer-format' | 'bad-signature';

export interface Reject {
  readonly kind: RejectKind;
  readonly reason: string;
  /** The row as one line of JSON, or the message's data. */
  readonly payload: Buffer;
  /** Pub/Sub's clock, in microseconds. */
  readonly published: number | null;
  readonly attributes: Readonly<Record<string, string>>;
  /** The id of the dictionary that an `unknown-dictionary` batch waits for. */
  readonly dictionary: string | null;
}

export interface RejectSummary extends Omit<Reject, 'payload'> {
  readonly id: string;
  /** When it was set aside, in microseconds. */
  readonly time: number;
  readonly bytes: number;
}

/** Keeps rejects whole and durably, each under its `rejectId`. */
export interface RejectStore {
  /** One attempt; the caller retries. Storing a reject twice is harmless, and brings back a removed one. */
  put(reject: Reject, signal: AbortSignal): Promise<void>;
  /** Oldest first; with `dictionary`, only the batches that wait for it. */
  list(dictionary?: string): AsyncIterable<RejectSummary>;
  /** In any order, and without those that have been removed meanwhile. */
  payloads(summaries: readonly RejectSummary[]): AsyncIterable<[RejectSummary, Buffer]>;
  remove(summary: RejectSummary): Promise<void>;
  close(): Promise<void>;
}

export interface StoredObject {
  readonly name: string;
  readonly bytes: number;
}

/** One page of a folder. Names are whole, and a folder's ends in a slash. */
export interface Listing {
  readonly objects: readonly StoredObject[];
  readonly folders: readonly string[];
  readonly nextPage?: string;
}

/** Named blobs: a folder or a bucket. Each call is one attempt, and fails with a `Refusal` when another is no use. */
export interface ObjectStore {
  /** Undefined when there is none. Fails past `maxBytes`. */
  get(name: string, maxBytes: number, signal?: AbortSignal): Promise<Buffer | undefined>;
  /** Readers see the old content or the new, never a part. */
  put(name: string, content: Buffer): Promise<void>;
  /** For private content that its name vouches for, so that an object already there may stay. */
  add(name: string, content: Buffer, signal: AbortSignal): Promise<void>;
  /** Fails if `add` would be refused, and changes nothing. False when the store answers, but cannot say. */
  confirmWritable(): Promise<boolean>;
  /** `deep` lets a store list what is in the subfolders, in place of naming them. */
  list(folder: string, deep: boolean, page: string | undefined, signal: AbortSignal): Promise<Listing>;
}

/** Somewhere that SQL can be run on the `logs` view. */
export interface Queryable {
  /**
   * Streams the result as plain JSON values: times as `2026-12-01T08:15:02.123456Z`, JSON columns parsed,
   * bytes as base64, and integers as numbers (as decimal strings beyond 2^53).
   */
  query(sql: string): AsyncIterable<Record<string, unknown>>;
  close(): Promise<void>;
}
