import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import zstd from 'zstd-napi';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { firstItem, pairValue, type Batch } from '../src/batch/batch.ts';
import { BatchBuilder } from '../src/batch/builder.ts';
import { ByteWriter, viewOf } from '../src/batch/byte-writer.ts';
import { DamagedError } from '../src/batch/byte-reader.ts';
import { bundledDictionaries, defaultDictionary } from '../src/batch/dictionary.ts';
import { BATCH_LIMIT } from '../src/batch/limits.ts';
import { Signer } from '../src/batch/signature.ts';
import { decodeBody } from '../src/batch/wire/decode.ts';
import { encodeBody } from '../src/batch/wire/encode.ts';
import { MessageWriter } from '../src/batch/wire/message.ts';
import { compileFilter } from '../src/pipeline/filter.ts';
import { jsonLines } from '../src/row/json-lines.ts';
import { batchOf, messageOf, open, rowsOf } from './support/batches.ts';

const NOWHERE = { published: null, signer: null };
const NOW = 1_800_000_000_000_000;
const hex = fc.string({ unit: fc.constantFrom(...'0123456789abcdef'), maxLength: 600, size: 'max' });
const stamp = fc.oneof(
  fc.maxSafeNat(),
  fc.nat(20),
  fc.nat(100_000).map((n) => NOW + n),
  fc.constant(Number.MAX_SAFE_INTEGER),
);
const piece = fc.oneof(
  fc.string(),
  hex,
  hex.map((digits) => digits.slice(0, 20)),
  fc.constantFrom('a shared beginning, ', '0', '-', '\0', '\x01', '"\\\n', 'é€😀'),
  fc.string({ unit: 'grapheme' }),
);
const value = fc.oneof(
  fc.array(piece, { maxLength: 4 }).map((pieces) => Buffer.from(pieces.join(''))),
  fc
    .oneof(
      stamp,
      fc.nat(100).map((n) => NOW + 1000 * n),
      fc.bigInt(0n, 2n ** 64n),
    )
    .map((n) => Buffer.from(String(n))),
  fc.uint8Array({ maxLength: 40 }).map((bytes) => Buffer.from(bytes)),
);
const name = fc.oneof(
  { weight: 9, arbitrary: fc.constantFrom('MESSAGE', '_COMM', 'CODE_LINE', 'A', 'B') },
  { weight: 1, arbitrary: fc.string({ unit: 'grapheme' }) },
);
const batches = fc
  .array(fc.tuple(fc.array(fc.tuple(name, fc.boolean(), value), { maxLength: 20 }), stamp, stamp, stamp), {
    maxLength: 30,
  })
  .map((entries) => {
    const builder = new BatchBuilder();
    // Each entry comes twice, so that values are referred to again.
    for (const [fields, ...stamps] of [...entries, ...entries.toReversed()]) {
      for (const field of fields) builder.add(...field);
      builder.endEntry(...stamps);
    }
    return builder.build('journal');
  });

/** A few kinds of entry, many times over, with a value changed here and there. */
const likeBatches = fc
  .tuple(
    fc.array(fc.array(fc.tuple(name, fc.boolean(), value), { maxLength: 12 }), { minLength: 1, maxLength: 3 }),
    fc.array(fc.tuple(fc.nat(), fc.nat(100), value), { minLength: 20, maxLength: 40 }),
  )
  .map(([kinds, entries]) => {
    const builder = new BatchBuilder();
    for (const [kind, changed, other] of entries) {
      for (const [place, [name, trusted, value]] of kinds[kind % kinds.length].entries())
        builder.add(name, trusted, place === changed ? other : value);
      builder.endEntry(NOW, 1, builder.entryCount);
    }
    return builder.build('journal');
  });

function contents(batch: Batch) {
  return Array.from({ length: batch.entryCount }, (_, entry) => {
    const fields = new Map<string, string[]>();
    for (const pair of batch.items.subarray(firstItem(batch, entry), batch.entryEnd[entry])) {
      const key = JSON.stringify(batch.fields[batch.pairField[pair]]);
      fields.set(key, [...(fields.get(key) ?? []), pairValue(batch, pair).toString('latin1')]);
    }
    return [batch.realtime[entry], batch.monotonic[entry], batch.seqnum[entry], [...fields].sort()];
  });
}

/** A message with a good signature round any frame, as a hostile host could send. */
function signed(frame: Buffer) {
  const signer = new Signer();
  const head = Buffer.concat([Buffer.of(0x4a, 1), Buffer.alloc(8), signer.publicKey]);
  return Buffer.concat([head, signer.sign([head, frame]), frame]);
}

test('a copy keeps every bit, also where the bytes spell a NaN', () => {
  const bytes = fc.array(fc.constantFrom(0, 1, 0x41, 0x7f, 0xf0, 0xf7, 0xff), { maxLength: 200, size: 'max' });
  const property = fc.property(bytes, fc.nat(9), (numbers, skipped) => {
    const [from, out] = [Buffer.from(numbers), new ByteWriter(8)];
    const start = Math.min(skipped, from.length);
    out.ascii('>');
    out.copy(viewOf(from), start, from.length);
    expect(out.written().toString('hex')).toBe(`3e${from.toString('hex', start)}`);
  });
  fc.assert(property, { seed: 4, numRuns: 2000 });
});

describe('the body', () => {
  test('gives back any batch', () => {
    const property = fc.property(batches, (batch) => {
      expect(contents(decodeBody(Buffer.concat(encodeBody(batch)), NOWHERE))).toEqual(contents(batch));
    });
    fc.assert(property, { seed: 1, numRuns: 400 });
  });

  test('is the same when unlike entries hash alike', async () => {
    const random = vi.spyOn(Math, 'random').mockReturnValue(0);
    onTestFinished(() => random.mockRestore());
    vi.resetModules();
    const colliding = await import('../src/batch/wire/encode.ts');
    const property = fc.property(fc.oneof(batches, likeBatches), (batch) => {
      expect(Buffer.concat(colliding.encodeBody(batch)).equals(Buffer.concat(encodeBody(batch)))).toBe(true);
    });
    fc.assert(property, { seed: 2, numRuns: 200 });
  });

  test('gives the same rows whether or not like entries are arranged together, also after a filter', () => {
    const filter = compileFilter({ dropField: ['A'] });
    const property = fc.property(likeBatches, (sent) => {
      const batch = decodeBody(Buffer.concat(encodeBody(sent)), NOWHERE);
      const plain = { ...batch, likeness: undefined };
      expect(batch.likeness).toBeDefined();
      expect(jsonLines(batch).toString()).toBe(jsonLines(plain).toString());
      expect(jsonLines(filter(batch)).toString()).toBe(jsonLines(filter(plain)).toString());
    });
    fc.assert(property, { seed: 3, numRuns: 400 });
  });

  test('is refused for a row that no message could hold', () => {
    const batch = batchOf([{ MESSAGE: 'x'.repeat(BATCH_LIMIT.bytes + 1) }]);
    expect(() => encodeBody(batch)).toThrow(/no message holds/);
  });

  test('when mangled, is refused or gives valid rows', () => {
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 });
    const outcomes = { refused: 0, read: 0 };
    const property = fc.property(batches, fc.array(edits, { minLength: 100, maxLength: 100 }), (batch, rounds) => {
      const body = Buffer.concat(encodeBody(batch));
      for (const round of rounds) {
        const mangled = Buffer.from(body);
        // Most of the structure is near the start.
        for (const [at, byte] of round) mangled[at % Math.min(body.length, at & 1 ? 300 : Infinity)] = byte;
        try {
          const decoded = decodeBody(mangled, NOWHERE);
          expect(rowsOf(decoded)).toHaveLength(decoded.entryCount);
          outcomes.read++;
        } catch (error) {
          if (!(error instanceof DamagedError)) throw error;
          outcomes.refused++;
        }
      }
    });
    fc.assert(property, { seed: 2, numRuns: 150 });
    expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(1000);
  });
});

describe('a message', () => {
  test('carries its signer, and attributes to filter on', async () => {
    const signer = new Signer();
    const dictionary = defaultDictionary();
    const message = new MessageWriter(signer, dictionary).write(batchOf([{ _HOSTNAME: 'web-1', MESSAGE: 'hello' }]));
    expect(message.attributes).toEqual({ v: '1', dict: dictionary.id, host: 'web-1', shard: '4' });
    expect(rowsOf((await open(message.data)) as Batch)).toMatchObject([
      { host: 'web-1', message: 'hello', signer: signer.publicKey.toString('base64url') },
    ]);
  });

  test('of format 1 opens', async () => {
    const golden = (name: string) => readFileSync(new URL(`golden/${name}`, import.meta.url));
    expect(jsonLines((await open(golden('batch-v1.bin'))) as Batch).toString()).toBe(
      golden('batch-v1.jsonl').toString(),
    );
  });

  test.each(['fcaa32b7df1cbe89', 'b229a19b85194677'])('with the bundled dictionary %s opens', async (id) => {
    const dictionary = bundledDictionaries().find((bundled) => bundled.id === id);
    const message = new MessageWriter(new Signer(), dictionary).write(batchOf([{ MESSAGE: 'Journal started' }]));
    expect(message.attributes.dict).toBe(id);
    expect(rowsOf((await open(message.data)) as Batch)).toMatchObject([{ message: 'Journal started' }]);
  });

  test('with any byte changed or missing is a reject that keeps it whole', async () => {
    const { data } = messageOf('hello');
    for (let at = 0; at < data.length; at++) {
      for (const payload of [data.subarray(0, at), Buffer.from(data.map((byte, i) => (i === at ? byte ^ 2 : byte)))]) {
        expect(await open(payload)).toMatchObject({ kind: expect.stringMatching(/damaged|signature|newer/), payload });
      }
    }
  });

  test("under another host's key is a reject", async () => {
    const { data } = messageOf('hello');
    new Signer().publicKey.copy(data, 10);
    expect(await open(data)).toMatchObject({ kind: 'bad-signature' });
  });

  test('that is a decompression bomb is refused', async () => {
    const bomb = zstd.compress(Buffer.alloc(BATCH_LIMIT.bytes + 1));
    expect(await open(signed(bomb))).toMatchObject({ kind: 'damaged', reason: expect.stringContaining('exceed') });
    const behindSmallFrame = Buffer.concat([zstd.compress(Buffer.alloc(10)), bomb]);
    expect(await open(signed(behindSmallFrame))).toMatchObject({ kind: 'damaged' });
  });

  test('that names one large value many times is refused', async () => {
    const large = 'x'.repeat(1 << 20);
    const frame = zstd.compress(Buffer.concat(encodeBody(batchOf(Array(30).fill({ MESSAGE: large })))));
    expect(await open(signed(frame))).toMatchObject({ kind: 'damaged', reason: expect.stringContaining('exceed') });
  });
});
