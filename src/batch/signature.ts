import { createPublicKey, generateKeyPairSync, hash, sign, verify, type KeyObject } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { ByteWriter } from './byte-writer.ts';

export const KEY_BYTES = 32;
export const SIGNATURE_BYTES = 64;
const joined = new ByteWriter();
const LABEL = Buffer.from('journalcast batch');

/** Ed25519 hashes its input twice, slowly, so it is given a digest. The label keeps it from signing anything else. */
function digest(parts: Buffer[]): Buffer {
  joined.length = 0;
  for (const part of [LABEL, ...parts]) joined.append(part);
  return hash('sha256', joined.written(), 'buffer');
}

export class Signer {
  readonly publicKey: Buffer;

  constructor(readonly privateKey: KeyObject = generateKeyPairSync('ed25519').privateKey) {
    this.publicKey = createPublicKey(privateKey).export({ type: 'spki', format: 'der' }).subarray(-KEY_BYTES);
  }

  sign(parts: Buffer[]): Buffer {
    return sign(null, digest(parts), this.privateKey);
  }
}

const publicKeys = new LRUCache<string, KeyObject>({
  max: 50_000,
  memoMethod: (x) => createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x }, format: 'jwk' }),
});

/** `signer` is the public key in base64url. */
export function isSignedBy(signer: string, signature: Buffer, parts: Buffer[]): boolean {
  return verify(null, digest(parts), publicKeys.memo(signer), signature);
}
