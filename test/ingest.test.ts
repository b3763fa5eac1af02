import { spawnSync } from 'node:child_process';
import { hash } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BatchBuilder } from '../src/batch/builder.ts';
import { decodeBody } from '../src/batch/wire/decode.ts';
import { encodeBody } from '../src/batch/wire/encode.ts';
import { jsonLines } from '../src/row/json-lines.ts';
import { batchesOfRows } from '../src/row/parse.ts';
import { LineFormat, type FormatOptions } from '../src/sources/lines/formats.ts';
import { Splitter } from '../src/sources/lines/splitter.ts';
import { lineTime } from '../src/sources/lines/times.ts';
import { parseExactJson } from '../src/system/exact-json.ts';
import { eventsIn } from './support/agent.ts';
import { rowsOf } from './support/batches.ts';
import { CLI, jsonLinesOf, runCli, until } from './support/cli.ts';
import { running, scratch } from './support/fixtures.ts';

const ACCESS_LOG = new URL('../../shared/data/access.log', import.meta.url).pathname;

/** By way of the wire format. */
function batchOfText(text: string, options: Partial<FormatOptions> = {}) {
  const builder = new BatchBuilder();
  const format = new LineFormat({ format: 'auto', ...options }, true);
  const splitter = new Splitter(1e6, (line) => (format.add(builder, line), builder.endEntry(format.time ?? 0, 0, 0)));
  splitter.push(Buffer.from(text));
  splitter.end();
  return decodeBody(Buffer.concat(encodeBody(builder.build('ingest'))), { published: null, signer: null });
}

function file(content: string | Buffer, name = 'app.log') {
  const path = join(scratch(), name);
  fs.writeFileSync(path, content);
  return path;
}

describe('JSON lines', () => {
  test('any object keeps its values and types; anything else stays text', () => {
    const object = fc.dictionary(
      fc.string({ unit: 'grapheme', maxLength: 3 }).filter((key) => key !== 'msg'),
      fc.jsonValue({ maxDepth: 3 }),
    );
    const property = fc.property(
      object,
      fc.nat(),
      fc.constantFrom('', '', '"', '}', ',', '\\', '0'),
      (value, at, junk) => {
        const whole = JSON.stringify(value, (_, part) =>
          typeof part === 'number' && Math.abs(part) > 2 ** 53 ? 1 : part,
        );
        const text = Buffer.from(whole.slice(0, at % whole.length) + junk + whole.slice(at % whole.length)).toString();
        const [row] = rowsOf(batchOfText(text, { format: 'json' }));
        if (row.message === null) expect(row.untrusted).toEqual(JSON.parse(text));
        else expect(() => JSON.parse(row.message === text ? text : '0')).toThrow();
      },
    );
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  test('64-bit integers survive, also when rows are read back; what BigQuery would refuse becomes text', async () => {
    const deep = `${'['.repeat(200)}${']'.repeat(200)}`;
    const batch = batchOfText(
      `{"a":18446744073709551615,"b":[-9223372036854775807],"c":1e999,"d":${deep},"e":["\\ud800"],"constructor":1}`,
    );
    const line = jsonLines(batch).toString();
    expect(line).toContain(
      `{"a":18446744073709551615,"b":[-9223372036854775807],"c":"1e999","constructor":1,"d":"${deep}","e":"[\\"\\\\ud800\\"]"}`,
    );
    for await (const again of batchesOfRows([parseExactJson(line)])) expect(jsonLines(again).toString()).toBe(line);
  });

  test('a sender cannot write outside its value by calling it JSON', () => {
    const builder = new BatchBuilder();
    builder.add('a', false, '1},"signer":"forged","x":{"y":1', true);
    builder.add('b', false, '[1,\n2]', true);
    builder.endEntry(1, 1, 1);
    expect(rowsOf(builder.build('exec'))).toMatchObject([{ signer: null, untrusted: { b: '[1,\n2]' } }]);
  });

  test('the usual names, or the given ones, fill the columns', () => {
    const line =
      '{ "Level" : "WARN", "ts": 1800000000.25, "message": "a\\nb", "at": "2027-01-04T01:00:00+01:00", "text": "c" }';
    expect(rowsOf(batchOfText(line))).toMatchObject([
      { priority: 4, message: 'a\nb', time: '2027-01-15T08:00:00.250000Z' },
    ]);
    expect(rowsOf(batchOfText(line, { timeField: 'at', messageField: 'text' }))).toMatchObject([
      { message: 'c', time: '2027-01-04T00:00:00.000000Z', untrusted: { message: 'a\nb' } },
    ]);
  });
});

test.each([
  ['2027-01-15T08:00:00.123456789Z', 1_800_000_000_123_456],
  ['2027-01-15T08:00:00.5Z', 1_800_000_000_500_000],
  ['2027/01/15 09:00:00,5 +0100', 1_800_000_000_500_000],
  ['15/Jan/2027:03:00:00 -0500', 18e14],
  ['Fri, 15 Jan 2027 08:00:00 GMT', 18e14],
  ['1800000000001', 1_800_000_000_001_000],
  ['1800000000000001999', 1_800_000_000_000_001],
  ['01/02/2027 08:00:00', undefined],
  ['0.25', undefined],
])('the time %s', (text, expected) => expect(lineTime(text)).toBe(expected));

test('times in one second differ by their fractions and zones', () => {
  const times = [
    '00.5Z',
    '00.25Z',
    '00.123456789Z',
    '00.25+01:00',
    '00.75+01:00',
    '00.7x+01:00',
    '00.+01:00',
    '01.5Z',
  ].map((end) => `2027-01-15T08:00:${end}`);
  const { realtime } = batchOfText(times.map((time) => JSON.stringify({ time })).join('\n'));
  expect([...realtime.subarray(0, times.length)]).toEqual(times.map((time) => lineTime(time) ?? 0));
});

test('an access log has typed fields', () => {
  const common = String.raw`192.0.2.1 - a user [15/Jan/2027:08:00:00 +0000] "GET /a\"b HTTP/1.1" 200 -`;
  const [first, second] = rowsOf(batchOfText(`${common}\n${common.slice(0, -1)}17 "-" "curl/8" 0.003`));
  expect(first).toMatchObject({ time: '2027-01-15T08:00:00.000000Z', message: String.raw`GET /a\"b HTTP/1.1` });
  expect(second.untrusted).toEqual({
    ...first.untrusted,
    body_bytes_sent: 17,
    http_user_agent: 'curl/8',
    rest: '0.003',
  });
  expect(first.untrusted).toMatchObject({
    remote_addr: '192.0.2.1',
    remote_user: 'a user',
    request_method: 'GET',
    server_protocol: 'HTTP/1.1',
    status: 200,
  });
});

describe('the command', () => {
  const ingest = async (...args: string[]) => {
    const result = await runCli(['ingest', '--to', '-', '--state-dir', scratch(), ...args]);
    return { ...result, rows: jsonLinesOf(result.stdout) };
  };

  test.runIf(fs.existsSync(ACCESS_LOG))('keeps and counts the one bad line of a real access log', async () => {
    const { rows, stderr } = await ingest('--format', 'combined', ACCESS_LOG);
    expect(rows.flatMap(({ untrusted }, index) => (untrusted.status ? [] : [index + 1]))).toEqual([899]);
    expect([rows.length, rows[898].message]).toEqual([2000, fs.readFileSync(ACCESS_LOG, 'utf8').split('\n')[898]]);
    expect(jsonLinesOf(stderr).at(-1)).toMatchObject({ lines: 1 });
  });

  test.each(['[{"a":1},{"a":2}]', '{"a":1}\r{"a":2}\r'])('warns that %j is not JSON lines', async (text) => {
    const { rows, stderr } = await ingest(file(text));
    expect(rows).toMatchObject([{ message: text.trim() }]);
    expect(stderr).toContain('one object to a line');
  });

  test('a file loaded twice adds no rows, equal lines stay apart, and an id cannot replace another line', async () => {
    const store = `local:${scratch()}`;
    const path = file(
      'same\nsame\n{"time":1800000000,"id":1,"big":9007199254740993}\n{"time":1800000000,"id":1,"msg":"other"}\n',
    );
    const copy = file('{"time":1800000000,"id":1,"msg":"other"}\n');
    for (const files of [[path], [path, copy]]) await runCli(['ingest', '--to', store, '--id-field', 'id', ...files]);
    const { stdout } = await runCli(['query', '--from', store, '--json', 'SELECT untrusted FROM logs']);
    expect(jsonLinesOf(stdout)).toHaveLength(4);
    expect(stdout).toContain('"big":9007199254740993');
  });

  test("a line's id, which tables hold, is its path, offset and SHA-256, wherever reading cuts the file", async () => {
    const lines = Array.from({ length: 900 }, (_, index) => `${index} é${'x'.repeat(index % 100 ? index : 90_000)}`);
    const path = file(lines.join('\r\n'));
    const prefix = hash('sha256', `/${hash('sha256', path).slice(0, 32)}`).slice(0, 24);
    let offset = 0;
    const ids = lines.map((line) => {
      const id = `${prefix}-${offset}-${hash('sha256', line).slice(0, 16)}`;
      offset += Buffer.byteLength(line) + 2;
      return id;
    });
    expect((await ingest(path)).rows.map(({ id }) => id)).toEqual(ids);
  });

  test('gzip, a byte order mark, CRLF, another encoding and standard input read the same', async () => {
    const text = '{"msg":"café"}\n\n \t\nplain é';
    const expected = [{ message: 'café' }, { message: 'plain é' }];
    const utf16 = file(Buffer.from(`\ufeff${text}`, 'utf16le'));
    for (const args of [
      [file(gzipSync(text))],
      [file(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
      ['--encoding', 'Latin1', file(Buffer.from(text, 'latin1'))],
      ['--encoding', 'utf-16le', utf16],
    ]) {
      expect((await ingest(...args)).rows).toMatchObject(expected);
    }
    expect(
      jsonLinesOf(
        String(
          spawnSync(process.execPath, [CLI, 'ingest', '--to', '-', '--state-dir', scratch()], { input: gzipSync(text) })
            .stdout,
        ),
      ),
    ).toMatchObject(expected);
    const failed = await ingest(utf16, '/no/such/file', file(gzipSync(text).subarray(0, -4)), file('last'));
    expect(failed).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/--encoding utf-16le[^]*no\/such\/file[^]*unexpected end/),
    });
    expect(failed.rows.at(-1).message).toBe('last');
  });

  test.each([
    ['renamed', (path: string) => fs.renameSync(path, `${path}.1`)],
    ['copied and truncated', (path: string) => (fs.copyFileSync(path, `${path}.1`), fs.truncateSync(path))],
  ])('--follow misses and repeats nothing when a file is %s, running or not', async (_, rotate) => {
    const path = file('1\n');
    const args = ['ingest', '--follow', '--to', '-', '--state-dir', scratch(), path];
    const rotateWith = (last: string, first: string) => {
      fs.appendFileSync(path, last);
      rotate(path);
      fs.appendFileSync(path, first);
    };
    const messages = async (follower: ReturnType<typeof running>, last: string) => {
      await until(last, () => follower.stdout().includes(`"message":"${last}"`));
      return jsonLinesOf((await follower.stop()).stdout).map(({ message }) => message);
    };
    const first = running(args);
    await until('the first line', () => first.stdout());
    rotateWith('2\n', '3, which is longer than the old file\n4\n5 is unfin');
    expect(await messages(first, '4')).toEqual(['1', '2', '3, which is longer than the old file', '4']);
    rotateWith('ished\n', '6\n');
    expect(await messages(running(args), '6')).toEqual(['5 is unfinished', '6']);

    fs.writeFileSync(path, '7\n');
    const last = running(args);
    await messages(last, '7');
    expect(eventsIn(jsonLinesOf(last.stdout()), 'gap')).toMatchObject([{ REASON: 'rotated', WHERE: path }]);
  });

  test('--follow resumes from offsets of format 1', async () => {
    const [state, path] = [scratch(), file('old\n')];
    const args = ['ingest', '--follow', '--to', '-', '--state-dir', state, path];
    const [name] = fs.readdirSync(new URL('golden/offsets-v1', import.meta.url));
    fs.writeFileSync(
      join(state, name),
      fs.readFileSync(new URL(`golden/offsets-v1/${name}`, import.meta.url), 'utf8').replace('/var/log/app.log', path),
    );
    fs.appendFileSync(path, 'new\n');
    const follower = running(args);
    expect(jsonLinesOf(await until('a row', () => follower.stdout()))).toMatchObject([{ message: 'new' }]);
  });
});
