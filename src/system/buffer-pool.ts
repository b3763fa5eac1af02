// V8 runs a full collection for every few dozen megabytes of new buffers. Measured, each fresh copy of the rows
// costs half as much as encoding them, and the holes that they leave make a process grow. So large buffers are reused.

const MIN_POOLED_BYTES = 32 * 1024;
const MAX_IDLE_BYTES = 32 * 1024 * 1024;

const idle: ArrayBufferLike[] = [];
let idleBytes = 0;

/** A buffer of this size, in memory that may have been recycled. */
export function pooled(size: number): Buffer {
  if (size < MIN_POOLED_BYTES) return Buffer.allocUnsafe(size);
  const index = idle.findLastIndex(({ byteLength }) => byteLength >= size && byteLength <= size * 1.5);
  const reused = index < 0 ? undefined : idle.splice(index, 1)[0];
  idleBytes -= reused?.byteLength ?? 0;
  // A little over, so that it also fits the next, which is about as large.
  return Buffer.from(reused ?? Buffer.allocUnsafeSlow(size + (size >> 3)).buffer, 0, size);
}

export function pooledConcat(parts: readonly Buffer[]): Buffer {
  const buffer = pooled(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) at += part.copy(buffer, at);
  return buffer;
}

/** The memory that a pooled buffer holds. */
export function heldBytes(buffer: Buffer): number {
  return buffer.length < MIN_POOLED_BYTES ? buffer.length : buffer.buffer.byteLength;
}

/** Takes back, once, a pooled buffer that nothing will read again. One never given back is collected. */
export function recycle(buffer: Buffer): void {
  if (buffer.length < MIN_POOLED_BYTES) return;
  idle.push(buffer.buffer);
  idleBytes += buffer.buffer.byteLength;
  while (idleBytes > MAX_IDLE_BYTES) idleBytes -= idle.shift()!.byteLength;
}
