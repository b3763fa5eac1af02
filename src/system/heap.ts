import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/**
 * Large buffers move through a small heap here. V8 would start a full collection for every few dozen megabytes of
 * them, which measured a third of a subscriber's CPU; without that, its quick collections free them.
 * Call it before the heap reaches 8 MB: V8 starts marking there, and can crash if this changes meanwhile.
 */
export function collectBuffersCheaply(): void {
  setFlagsFromString('--no-incremental-marking');
}

const USUAL_BUDGET = 132 * 1024;
const START_MS = 500;

/** Node 20's V8 would optimise the code that loads modules, which costs a tenth of a start. Later ones lack the flag. */
export function optimiseLater(): void {
  if (!process.versions.v8.startsWith('11.')) return;
  setFlagsFromString(`--interrupt-budget=${8 * USUAL_BUDGET}`);
  setTimeout(() => setFlagsFromString(`--interrupt-budget=${USUAL_BUDGET}`), START_MS).unref();
}

/** For a process that makes little garbage. Left alone, V8 would still grow its nursery to 32 MB. */
export function keepNurserySmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
}

let collect: (() => void) | undefined;
let droppedBytes = 0;
/** Each leaves more behind: gRPC's two or three copies of a request, or the pieces that an object was unpacked in. */
const COLLECT_AFTER_BYTES = 4 * 1024 * 1024;

/**
 * For a process that must stay small. Buffers that waited for a reply have left the nursery, and V8 lets 64 MB of
 * them pile up before it looks at them. Looking sooner costs a few percent of the CPU.
 */
export function collectDroppedBuffersSoon(): void {
  setFlagsFromString('--expose-gc');
  collect = runInNewContext('gc') as () => void;
}

/** Tells of a buffer that has lived long, and is no longer needed. */
export function bufferDropped(bytes: number): void {
  if ((droppedBytes += bytes) < COLLECT_AFTER_BYTES) return;
  droppedBytes = 0;
  collect?.();
}
