import { isUtf8 } from 'node:buffer';
import { bundledDictionaries, defaultDictionary, readDictionary } from '../batch/dictionary.ts';
import { HEX_RUN } from '../batch/wire/layout.ts';
import { contentOf } from '../dictionary/zdict.ts';
import type { Options } from './options.ts';
import { printRows } from './table.ts';

/** Hex digits in a value are stored as the bytes that they spell, so bytes that are no text are shown both ways. */
function readable(piece: string): string {
  const bytes = Buffer.from(piece, 'latin1');
  return isUtf8(bytes) && !bytes.includes(HEX_RUN)
    ? bytes.toString()
    : `${bytes.toString()} (hex ${bytes.toString('hex')})`;
}

export async function run({ json }: Options, [file]: string[]): Promise<void> {
  const { id, bytes } = file ? readDictionary(file) : defaultDictionary();
  const content = contentOf(bytes);
  const bases = bundledDictionaries().map((bundled) => contentOf(bundled.bytes));
  const inherited = bases.find((base) => content.subarray(0, base.length).equals(base))?.length ?? 0;
  // All of it is shown, so that it can be searched for a secret. What training added comes first.
  const textsOf = (part: Buffer, from: string): { from: string; text: string }[] =>
    part
      .toString('latin1')
      .split('\0')
      .filter(Boolean)
      .reverse()
      .map((piece) => ({ from, text: readable(piece) }));
  await printRows(
    [{ id, bytes: bytes.length, trainedBytes: content.length - inherited, bundledBytes: inherited }],
    json,
  );
  if (!json) process.stdout.write('\n');
  await printRows(
    [...textsOf(content.subarray(inherited), 'trained'), ...textsOf(content.subarray(0, inherited), 'bundled')],
    json,
  );
}
