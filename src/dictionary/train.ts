import type { Batch } from '../batch/batch.ts';
import { BatchBuilder } from '../batch/builder.ts';
import { toDictionary, type Dictionary } from '../batch/dictionary.ts';
import { LEVELS } from '../batch/wire/compressor.ts';
import { encodeBody } from '../batch/wire/encode.ts';
import { SECTIONS, type Sections } from '../batch/wire/layout.ts';
import { Failure } from '../system/errors.ts';
import { keepCommonText } from './common-text.ts';
import { batchesOf, type SampledEntry } from './sample.ts';
import { spread } from './spread.ts';
import { contentOf, withCodeTables } from './zdict.ts';

export interface TrainingOptions {
  /** A text must have been seen on this many hosts. */
  readonly minHosts: number;
  /** The most that training adds. */
  readonly bytes: number;
  /** Its content is kept, so that a new dictionary knows what the bundled one does. */
  readonly base?: Dictionary;
  /** Their names and values go in whole, however rare, so they must hold nothing private. */
  readonly vocabulary?: readonly Batch[];
}

const MIN_ENTRIES = 500;
const MIN_OCCURRENCES = 5;
/** A dictionary matters most to small batches. */
const TYPICAL_BATCH = 100;
const TABLE_SAMPLES = 500;
const WHOLE_BATCH_SHARE = 0.15;

function emitted(batch: Batch, ...sections: (keyof Sections<unknown>)[]): Buffer {
  const [, ...body] = encodeBody(batch);
  return Buffer.concat(sections.map((section) => body[SECTIONS.indexOf(section)]!));
}

/** What the encoder emits for each of the most used values on its own, the most used last, where it is cheapest. */
function encodedValues(entries: SampledEntry[], bytes: number): Buffer[] {
  const uses = new Map<string, number>();
  for (const { fields } of entries) for (const [, value] of fields) uses.set(value, (uses.get(value) ?? 0) + 1);
  const chosen: Buffer[] = [];
  for (const [value] of [...uses].sort((a, b) => b[1] - a[1])) {
    if (value.length < 4) continue;
    const builder = new BatchBuilder();
    builder.add('', false, Buffer.from(value, 'latin1'));
    builder.endEntry(0, 0, 0);
    const encoded = emitted(builder.build('journal'), 'packed', 'text');
    if ((bytes -= encoded.length) < 0) break;
    chosen.push(encoded);
  }
  return chosen.reverse();
}

/** The names and values of some whole small batches, for the sake of what tends to follow what. */
function encodedBatches(entries: SampledEntry[], bytes: number): Buffer[] {
  const bodies = Array.from(batchesOf(entries, TYPICAL_BATCH), (batch) => emitted(batch, 'names', 'text'));
  const total = bodies.reduce((sum, body) => sum + body.length, 0);
  return spread(bodies, (bodies.length * bytes) / total);
}

export function trainDictionary(
  entries: SampledEntry[],
  { minHosts, bytes, base, vocabulary = [] }: TrainingOptions,
): Dictionary {
  if (entries.length < MIN_ENTRIES) {
    throw new Failure(
      `Training needs ${MIN_ENTRIES} sampled entries or more, and has ${entries.length}. Give it more journals.`,
    );
  }
  const hosts = new Set(entries.map(({ host }) => host)).size;
  if (hosts < minHosts) {
    throw new Failure(
      `The samples come from ${hosts} of the ${minHosts} hosts needed: every host can read a dictionary, so it takes only ` +
        'text that hosts share. Give it journals of more hosts, or --min-hosts 1 if no other host will have it.',
    );
  }
  const common = keepCommonText(entries, { hosts: minHosts, entries: MIN_OCCURRENCES });
  const content = Buffer.concat([
    ...(base ? [contentOf(base.bytes)] : []),
    ...vocabulary.map((batch) => emitted(batch, 'packed', 'names', 'text')),
    ...encodedValues(common, bytes * (1 - WHOLE_BATCH_SHARE)),
    ...encodedBatches(common, bytes * WHOLE_BATCH_SHARE),
  ]);
  // Code tables hold only how often each byte and length occurs, so they can learn from everything.
  // They serve a frame's first block, which is names and text.
  const samples = Array.from(batchesOf(entries, TYPICAL_BATCH), (batch) => emitted(batch, 'names', 'text'));
  return toDictionary(withCodeTables(content, spread(samples, TABLE_SAMPLES), LEVELS.best), 'The result');
}
