// crypto.hash makes two objects for each line, and takes twice as long as this call of the OpenSSL that Node exports.
import koffi from 'koffi';
import type { BatchBuilder } from '../../batch/builder.ts';
import { HEX_PAIRS } from '../../batch/byte-writer.ts';
import { Column } from '../../batch/column.ts';
import type { Line } from '../lines/splitter.ts';

const node = koffi.load(null);
const sha256 = Number(node.func('uintptr_t EVP_MD_fetch(void *, const char *, void *)')(null, 'SHA256', null));
// Addresses go as numbers, which koffi passes fastest.
const evpDigest = node.func('int EVP_Digest(uintptr_t, size_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t)');

const LINE_HASH = new Column({ name: '__LINE_HASH', trusted: true });
const hexPairs = HEX_PAIRS;
const digest = Buffer.allocUnsafeSlow(32);
const digestAt = Number(koffi.address(digest));
const digits = new DataView(new ArrayBuffer(64));
/** The last line's buffer, which this keeps alive for as long as its address is used. */
let chunk = { bytes: digest as Buffer, at: digestAt };

/** Adds the first `size` hex digits of the line's SHA-256. */
export function addLineHash(builder: BatchBuilder, { bytes, start, end }: Line, size: number): void {
  if (chunk.bytes !== bytes) chunk = { bytes, at: Number(koffi.address(bytes)) };
  if (evpDigest(chunk.at + start, end - start, digestAt, 0, sha256, 0) !== 1) throw new Error('SHA-256 failed');
  for (let at = 0; at < size; at += 2) digits.setUint16(at, hexPairs.getUint16(2 * digest[at >> 1]!, true), true);
  builder.addValue(LINE_HASH, digits, 0, size, false);
}
