// A newer libsystemd than this machine's, from conda-forge. It loads its decompressors at first use.
import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { agentArgs } from '../support/agent.ts';
import { jsonLinesOf, runCli } from '../support/cli.ts';
import { liveJournald, scratch } from '../support/fixtures.ts';

const VERSION = 262;
const PREFIX = fileURLToPath(new URL(`../../.cache/libsystemd-${VERSION}`, import.meta.url));
const LIBRARY = join(PREFIX, 'lib/libsystemd.so.0');
const isAvailable = existsSync(LIBRARY) || !spawnSync('micromamba', ['--version']).error;

/** A directory with that library alone, so that it takes the system's zstd. */
function newerLibrary() {
  if (!existsSync(LIBRARY))
    execFileSync('micromamba', ['create', '-qy', '--prefix', PREFIX, '-c', 'conda-forge', `libsystemd0=${VERSION}`]);
  const libraries = scratch();
  copyFileSync(LIBRARY, join(libraries, 'libsystemd.so.0'));
  return libraries;
}

test.skipIf(!isAvailable)(
  'damage, vacuum and lost cursors are survived (needs micromamba)',
  async () => {
    const env = { ...process.env, LD_LIBRARY_PATH: newerLibrary() };
    const args = ['vitest', 'run', '--project', 'default', '--reporter', 'json', 'test/journal-faults'];
    const { stdout } = await promisify(execFile)('npx', args, { env }).catch((failure) => failure);
    const { numPassedTests, testResults } = JSON.parse(stdout);
    expect(testResults.flatMap((file) => file.assertionResults.flatMap((result) => result.failureMessages))).toEqual(
      [],
    );
    expect(numPassedTests).toBeGreaterThan(25);
  },
  300_000,
);

test.skipIf(!isAvailable)('compressed fields are read though Node exports a zstd (needs micromamba)', async () => {
  const libraries = newerLibrary();
  // Node 20 exports none, so this stands in for that of Node 22.
  const otherZstd = join(libraries, 'other.so');
  const input = 'long ZSTD_getFrameHeader_advanced(void) { return -1; }';
  execFileSync('cc', ['-shared', '-fPIC', '-o', otherZstd, '-x', 'c', '-'], { input });

  const journald = await liveJournald();
  const message = 'long enough to be compressed '.repeat(100);
  journald.log({ MESSAGE: message });
  await journald.sync();
  const env = { LD_LIBRARY_PATH: libraries, LD_PRELOAD: otherZstd };
  const { stdout } = await runCli([...agentArgs(journald.directory, scratch()), '--once'], { env });
  expect(jsonLinesOf(stdout).map((row) => row.message)).toContain(message);
});
