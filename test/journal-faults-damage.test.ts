import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { Catalog } from '../src/sources/journal/catalog.ts';
import { closeHandle, openHandle } from '../src/sources/journal/native.ts';
import { JournalReader } from '../src/sources/journal/reader.ts';
import { removePaddedCopies } from '../src/sources/journal/padded-copy.ts';
import * as files from './native/journal-files.ts';
import { agentArgs, journalRows, numbersIn, range, shipOnce } from './support/agent.ts';
import { jsonLinesOf, runCli } from './support/cli.ts';
import { scratch } from './support/fixtures.ts';

const { directoryOf, edited, entryCount, expectAccounted, gapsIn, objectsIn, ENTRY } = files;
let good: Buffer, other: Buffer, entries: number[];

beforeAll(async () => {
  [good, other] = await Promise.all([files.numberedFile(0, 1000), files.numberedFile(5000, 5010)]);
  entries = objectsIn(good, ENTRY);
});

/** Ships a damaged file beside a sound one, and sees that a second run has nothing to add. */
async function ship(damaged: Buffer, name = 'damaged.journal') {
  const [directory, state] = [directoryOf({ [name]: damaged, 'other.journal': other }), scratch()];
  const rows = await shipOnce(directory, state);
  expect(numbersIn(rows).slice(-10)).toEqual(range(5000, 5010));
  expect(gapsIn(rows).length).toBeLessThan(2);
  const again = await shipOnce(directory, state);
  expect([...journalRows(again), ...gapsIn(again)]).toEqual([]);
  expect(fs.readdirSync(state).filter((name) => name.includes('salvage'))).toEqual([]);
  return rows;
}

const lostWith = async (damaged: Buffer) => expectAccounted(await ship(damaged), entryCount(good) + entryCount(other));

function readerOf(directory: string, state = scratch()) {
  const catalog = new Catalog({ roots: [directory], ownMachineOnly: false, namespaces: [] });
  const reader = new JournalReader(catalog, { files: {}, garbage: [] }, state);
  reader.survey();
  return reader;
}

function drain(reader: JournalReader) {
  let count = 0;
  for (let batch; (batch = reader.read());) count += batch.entryCount;
  return count;
}

function openUnder(directory: string) {
  return fs.readdirSync('/proc/self/fd').flatMap((fd) => {
    const link = `/proc/self/fd/${fd}`;
    return fs.existsSync(link) && fs.readlinkSync(link).startsWith(directory) ? [fs.readlinkSync(link)] : [];
  });
}

/** The newest libsystemd opens a truncated file itself, and then no copy is made. */
function opensAsItIs(directory: string) {
  const fd = fs.openSync(join(directory, 'a.journal'), 'r');
  const handle = openHandle(fd, good.toString('hex', 72, 88));
  fs.closeSync(fd);
  if (typeof handle !== 'number') closeHandle(handle);
  return typeof handle !== 'number';
}

describe('a truncated file', () => {
  test('gives what it still holds', async () => {
    expect(await lostWith(good.subarray(0, entries.at(-100)))).toBe(100);
  });

  test('is copied once, however often it is released', ({ skip }) => {
    const [directory, state] = [directoryOf({ 'a.journal': good.subarray(0, entries[900]) }), scratch()];
    skip(opensAsItIs(directory));
    const reader = readerOf(directory, state);
    const copies = new Set();
    while (reader.read(100)) {
      reader.release();
      expect(openUnder(directory)).toEqual([]);
      for (const copy of openUnder(state)) copies.add(copy);
    }
    expect(copies.size).toBe(1);
    expect([...openUnder(state), ...fs.readdirSync(state)]).toEqual([]);
  });

  test('leaves no copy when the reader is closed halfway, or after a kill', ({ skip }) => {
    const [directory, state] = [directoryOf({ 'a.journal': good.subarray(0, entries[900]) }), scratch()];
    skip(opensAsItIs(directory));
    const [closed, killed] = [readerOf(directory, state), readerOf(directory, state)];
    for (const reader of [closed, killed]) reader.read(100);
    closed.close();
    expect(fs.readdirSync(state)).toHaveLength(1);
    removePaddedCopies(state);
    expect(fs.readdirSync(state)).toEqual([]);
    killed.close();
  });

  test('while it is mapped, raises a SIGBUS that is survived', () => {
    const directory = directoryOf({ 'a.journal': good });
    const reader = readerOf(directory);
    const first = reader.read(100)!.entryCount;
    fs.truncateSync(join(directory, 'a.journal'), entries[600]! & ~0xffff);
    const count = first + drain(reader);
    expect(count).toBeGreaterThan(300);
    expect(reader.losses).toMatchObject([
      { reason: 'unreadable', why: expect.stringContaining('SIGBUS'), count: entries.length - count },
    ]);
  });

  test.each(['a.journal', 'a.journal~'])('to nothing, as %s in mid-read, is one counted gap', (name) => {
    const directory = directoryOf({ [name]: good });
    const reader = readerOf(directory);
    reader.read(100);
    fs.truncateSync(join(directory, name), 0);
    expect(drain(reader)).toBe(0);
    reader.survey();
    expect(reader.losses).toHaveLength(1);
    if (name.endsWith('~'))
      expect(reader.losses).toMatchObject([{ reason: 'unreadable', count: entries.length - 100 }]);
  });

  test('to nothing, before it was ever seen, is a gap of unknown size', async () => {
    expect(gapsIn(await ship(Buffer.alloc(0), 'a.journal~'))).toMatchObject([{ REASON: 'unreadable' }]);
  });
});

describe('a corrupt file', () => {
  test('zeroed in the middle loses only what was there', async () => {
    expect(await lostWith(edited(good, (bytes) => bytes.fill(0, entries[500], entries[520])))).toBe(20);
  });

  test('with a sequence number far too high loses little', async () => {
    const lost = await lostWith(edited(good, (bytes) => (bytes[entries[500]! + 20] = 1)));
    expect(lost).toBeGreaterThan(0);
    expect(lost).toBeLessThan(10);
  });

  test('with a wrong last time in its header is not sent again', async () => {
    expect(await lostWith(edited(good, (bytes) => bytes[192]!++))).toBe(0);
  });

  test('with a circular list does not hold the agent for ever', async () => {
    // The first array of entries is emptied of sound ones, and made its own successor.
    const array = files.numberAt(good, 176);
    const rows = await ship(
      edited(good, (bytes) => {
        bytes.writeBigUInt64LE(BigInt(array), array + 16);
        for (const entry of entries.slice(0, 4)) bytes[entry] = 0;
      }),
    );
    expectAccounted(rows, entries.length + entryCount(other));
  });

  test('marks an entry whose message is gone, but not one that never had any', async () => {
    const file = await files.journalFile((journald) => {
      journald.log({ NUMBER: '1', MESSAGE: 'to be lost' });
      for (const size of range(0, 30)) journald.log({ NUMBER: '2', OTHER: 'é'.repeat(size) + 'x'.repeat(size % 2) });
    });
    const message = objectsIn(file, files.DATA).findLast((at) => at < file.indexOf('MESSAGE=to be lost'))!;
    const rows = await ship(edited(file, (bytes) => bytes.fill(0, message, message + 16)));
    expect(numbersIn(rows.filter((row) => row.trusted.__UNREADABLE_FIELDS))).toEqual([1]);
  });

  test('marks an entry whose fields and checksum are all zeros', async () => {
    const entry = entries[500]!;
    const rows = await ship(
      edited(good, (bytes) => bytes.fill(0, entry + 56, entry + files.numberAt(good, entry + 8))),
    );
    expect(rows.filter((row) => row.trusted.__UNREADABLE_FIELDS)).toHaveLength(1);
  });

  test('that grows is read on from its old end', async () => {
    const damaged = edited(good, (bytes) => bytes.fill(0, entries[590], entries[600]));
    const [directory, state] = [directoryOf({ 'a.journal': damaged }), scratch()];
    const shorter = edited(damaged, (bytes) => {
      bytes.writeBigUInt64LE(600n, 152);
      // A newer libsystemd refuses a header that counts more entries in the last array than in the file.
      bytes.writeUInt32LE(1, 260);
      good.copy(bytes, 160, entries[599]! + 16, entries[599]! + 24);
    });
    fs.writeFileSync(join(directory, 'a.journal'), shorter);
    const rows = await shipOnce(directory, state);
    fs.writeFileSync(join(directory, 'a.journal'), damaged);
    expect(expectAccounted([...rows, ...(await shipOnce(directory, state))], entries.length)).toBe(10);
  });

  test('at random, is accounted for, and comes twice only with a warning', async () => {
    const first = Number(process.env.CORRUPTION_SEED ?? 1);
    const seeds = range(first, first + 45);
    const damaged = Object.fromEntries(seeds.map((seed) => [`${seed}.journal`, files.corrupted(good, seed)]));
    const [directory, state] = [directoryOf({ ...damaged, 'other.journal': other }), scratch()];
    const { status, stdout, stderr } = await runCli([...agentArgs(directory, state), '--once']);
    expect(status).toBe(0);
    const rows = jsonLinesOf(stdout);
    expect(numbersIn(rows)).toEqual(expect.arrayContaining(range(5000, 5010)));
    let filesReadAgain = 0;
    for (const [name, bytes] of Object.entries(damaged)) {
      const own = journalRows(rows).filter((row) => row.trusted.__SEQNUM_ID === bytes.toString('hex', 72, 88));
      const gaps = gapsIn(rows).filter((gap) => basename(gap.WHERE) === name);
      const distinct = new Set(own.map((row) => row.id)).size;
      const accounted = distinct + Number(gaps[0]?.COUNT ?? 0);
      expect(gaps.length, name).toBeLessThan(2);
      expect(accounted, name).toBeGreaterThanOrEqual(entries.length);
      expect(own.length, name).toBeLessThanOrEqual(2 * distinct);
      if (own.length > distinct) filesReadAgain++;
      else expect(accounted, name).toBe(entries.length);
    }
    // Damage can hide a cursor's entry. Whether it does depends on the bytes that journald wrote.
    expect(filesReadAgain).toBeLessThanOrEqual(stderr.includes('is read again') ? 8 : 0);
    const again = await shipOnce(directory, state);
    expect([...journalRows(again), ...gapsIn(again)]).toEqual([]);
  });
});
