import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import zstd from 'zstd-napi/binding.js';
import { Failure, messageOf } from '../system/errors.ts';

export interface Dictionary {
  /** Sixteen hex digits of its SHA-256. */
  readonly id: string;
  readonly bytes: Buffer;
}

export const MAX_DICTIONARY_BYTES = 4 * 1024 * 1024;
/** Every dictionary that a release has used stays here, so that its batches always open. */
export const BUNDLED_DICTIONARIES = fileURLToPath(new URL('../../dict/', import.meta.url));

export function dictionaryFileName(id: string): string {
  return `${id}.zdict`;
}

/** `origin` names it in errors. */
export function toDictionary(bytes: Buffer, origin: string): Dictionary {
  try {
    if (bytes.length > MAX_DICTIONARY_BYTES) throw new Error('it is larger than 4 MiB');
    if (new zstd.DDict(bytes).getDictID() === 0) throw new Error('it has no dictionary header');
  } catch (error) {
    throw new Failure(
      `${origin} is not a zstd dictionary: ${messageOf(error)}. Make one with "journalcast dict train".`,
    );
  }
  return { id: createHash('sha256').update(bytes).digest('hex').slice(0, 16), bytes };
}

export function readDictionary(path: string): Dictionary {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw new Failure(`Cannot read the dictionary: ${messageOf(error)}. Check the path given to --dictionary.`);
  }
  return toDictionary(bytes, path);
}

export function bundledDictionaries(): Dictionary[] {
  const names = readdirSync(BUNDLED_DICTIONARIES).filter((name) => name !== 'default');
  return names.map((name) => readDictionary(BUNDLED_DICTIONARIES + name));
}

export function defaultDictionary(): Dictionary {
  const id = readFileSync(`${BUNDLED_DICTIONARIES}default`, 'utf8').trim();
  return readDictionary(BUNDLED_DICTIONARIES + dictionaryFileName(id));
}
