import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { Batch } from '../../batch/batch.ts';
import { Failure, messageOf } from '../../system/errors.ts';
import { startProgress } from '../../telemetry/progress.ts';
import { plainBytes } from '../lines/decoding.ts';
import { FileBatcher, type FileOptions } from './batcher.ts';

/** Reads files from start to end. One that fails is named at the end, after all that could be read. */
export async function* loadFiles(paths: readonly string[], options: FileOptions): AsyncGenerator<Batch> {
  const sizes = await Promise.all(
    paths.map((path) =>
      stat(path).then(
        ({ size }) => size,
        () => 0,
      ),
    ),
  );
  const progress = await startProgress(
    'Reading',
    sizes.reduce((sum, size) => sum + size, 0),
  );
  const failures: string[] = [];
  let done = 0;
  for (const [index, path] of paths.entries()) {
    let batcher: FileBatcher | undefined;
    try {
      batcher = new FileBatcher(path, options, Math.max(0, Math.floor((await stat(path)).mtimeMs)) * 1000);
      const stream = createReadStream(path, { highWaterMark: 1 << 20 });
      for await (const chunk of plainBytes(stream, path, options.encoding)) {
        batcher.splitter.push(chunk);
        yield* batcher.batches();
        progress.update(done + stream.bytesRead);
      }
    } catch (error) {
      failures.push(
        error instanceof Failure
          ? error.message
          : `Cannot read all of ${path}: ${messageOf(error)}. Mend it and load it again.`,
      );
    }
    batcher?.splitter.end();
    batcher?.flush();
    yield* batcher?.batches() ?? [];
    done += sizes[index]!;
  }
  progress.stop();
  if (failures.length > 0) throw new Failure(failures.join('\n'));
}
