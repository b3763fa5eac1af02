// Trains the bundled dictionary on generated hosts and a vocabulary, and makes it the default.
// Never delete a dictionary that a release has used: batches in flight and rejects still need it.
import { writeFileSync } from 'node:fs';
import { BatchBuilder } from '../src/batch/builder.ts';
import { BUNDLED_DICTIONARIES, dictionaryFileName } from '../src/batch/dictionary.ts';
import { Sampler } from '../src/dictionary/sample.ts';
import { trainDictionary } from '../src/dictionary/train.ts';
import { syntheticHost } from './synthetic/index.ts';
import { vocabulary } from './synthetic/vocabulary/index.ts';

const HOSTS = 16;
const ENTRIES_A_HOST = 2500;

const sampler = new Sampler(Infinity, () => 0.999);
for (let seed = 1; seed <= HOSTS; seed++) {
  const builder = new BatchBuilder();
  for (const { realtime, monotonic, fields } of syntheticHost(seed, ENTRIES_A_HOST)) {
    builder.add('__SEQNUM_ID', true, String(fields._BOOT_ID).split('').reverse().join(''));
    for (const [name, values] of Object.entries(fields)) {
      for (const value of [values].flat()) builder.add(name, name.startsWith('_'), value);
    }
    builder.endEntry(realtime, monotonic, builder.entryCount + 1);
  }
  sampler.add(builder.build('journal'));
}

const { id, bytes } = trainDictionary(sampler.training, { minHosts: 3, bytes: 192 * 1024, vocabulary: vocabulary() });
writeFileSync(BUNDLED_DICTIONARIES + dictionaryFileName(id), bytes);
writeFileSync(`${BUNDLED_DICTIONARIES}default`, `${id}\n`);
console.log(`dict/${dictionaryFileName(id)}: ${bytes.length} bytes`);
