import { hash } from 'node:crypto';
import type { Batch } from '../../batch/batch.ts';
import type { BatchBuilder } from '../../batch/builder.ts';
import { viewOf } from '../../batch/byte-writer.ts';
import { MAX_ENTRY_BYTES } from '../../batch/limits.ts';
import { giveBack, takeBuilder } from '../../batch/spare-builders.ts';
import { Constants } from '../../pipeline/intake.ts';
import { LineFormat, type FormatOptions } from '../lines/formats.ts';
import { isBlank, Splitter, type Line } from '../lines/splitter.ts';
import { addLineHash } from './line-hash.ts';

export interface FileOptions extends FormatOptions {
  readonly encoding?: string;
  /** Trusted fields for every row. */
  readonly labels: Readonly<Record<string, string>>;
  /** Moves a line's start past a time that stands before its record, and returns that time. */
  readonly takePrefix?: (line: Line) => number | undefined;
}

/** Makes batches of one file's lines, whose ids come from the path, the offset and the content. */
export class FileBatcher {
  readonly splitter: Splitter;
  private readonly ready: [BatchBuilder, offset: number][] = [];
  /** An idle file holds none. */
  private builder: BatchBuilder | undefined;
  private readonly format: LineFormat;
  private readonly byPlace: Constants;
  private readonly byIdField: Constants;
  private nextOffset = 0;
  private lastTime: number | undefined;

  /** A line with no time gets that of the one before, and before the first the file's, so that a second load is the same. */
  constructor(
    path: string,
    private readonly options: FileOptions,
    private readonly fileTime: number | undefined,
    offset = 0,
    private readonly decoder?: TextDecoder,
  ) {
    const shared = { ...options.labels, PATH: path, RECEIVED: fileTime === undefined ? undefined : Date.now() * 1000 };
    this.byPlace = new Constants({ ...shared, __SEQNUM_ID: hash('sha256', path).slice(0, 32) });
    this.byIdField = new Constants(shared);
    this.format = new LineFormat(options, true);
    this.splitter = new Splitter(MAX_ENTRY_BYTES, (line) => this.add(line), false, offset);
  }

  private add(line: Line): void {
    if (isBlank(line)) return;
    const { format } = this;
    const builder = (this.builder ??= takeBuilder());
    if (this.decoder) {
      const bytes = Buffer.from(this.decoder.decode(line.bytes.subarray(line.start, line.end))).subarray(
        0,
        MAX_ENTRY_BYTES,
      );
      Object.assign(line, {
        bytes,
        view: viewOf(bytes),
        size: line.size - (line.end - line.start) + bytes.length,
        start: 0,
        end: bytes.length,
      });
    }
    this.lastTime = this.options.takePrefix?.(line) ?? this.lastTime;
    format.add(builder, line);
    const hasId = format.id !== undefined;
    // With an id field the hash is all of the id, and so must be too long to collide on purpose.
    addLineHash(builder, line, hasId ? 40 : 16);
    (hasId ? this.byIdField : this.byPlace).addTo(builder);
    if (this.fileTime === undefined) builder.add('RECEIVED', true, String(Date.now() * 1000));
    else this.lastTime = format.time ?? this.lastTime ?? this.fileTime;
    builder.endEntry(format.time ?? this.lastTime ?? Date.now() * 1000, 0, hasId ? 0 : line.offset);
    this.nextOffset = line.nextOffset;
    if (builder.full) this.flush();
  }

  flush(): void {
    if (this.builder) this.ready.push([this.builder, this.nextOffset]);
    this.builder = undefined;
  }

  /** For each closed batch, the offset of the line after its last. */
  get offsets(): number[] {
    return this.ready.map(([, offset]) => offset);
  }

  /** Takes the closed batches. Each is valid until the next is asked for. */
  *batches(): Generator<Batch> {
    for (const [builder] of this.ready.splice(0)) {
      yield builder.build('ingest');
      giveBack(builder);
    }
  }
}
