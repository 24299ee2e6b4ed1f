import { hmac } from '@noble/hashes/hmac.js';
import { sha256, sha512 } from '@noble/hashes/sha2.js';
import { Buffer } from 'buffer';

export function cryptoModule() {
  type Data = string | Uint8Array;

  function hashNamed(algorithm: string) {
    if (algorithm === 'sha256') return sha256;
    if (algorithm === 'sha512') return sha512;
    throw new Error(`The sandbox offers the digests sha256 and sha512, not ${algorithm}.`);
  }

  function digester(state: { update(bytes: Uint8Array): unknown; digest(): Uint8Array }) {
    const self = {
      update: (data: Data) => (state.update(Buffer.from(data as string)), self),
      digest: (encoding?: BufferEncoding) => {
        const bytes = Buffer.from(state.digest());
        return encoding ? bytes.toString(encoding) : bytes;
      },
    };
    return self;
  }

  return {
    createHash: (algorithm: string) => digester(hashNamed(algorithm).create()),
    createHmac: (algorithm: string, key: Data) =>
      digester(hmac.create(hashNamed(algorithm), Buffer.from(key as string))),
    randomBytes: (size: number) => Buffer.from(crypto.getRandomValues(new Uint8Array(size))),
    randomUUID: () => crypto.randomUUID(),
    timingSafeEqual(a: Uint8Array, b: Uint8Array) {
      if (a.length !== b.length) throw new RangeError('Input buffers must have the same byte length');
      return a.reduce((difference, byte, index) => difference | (byte ^ (b[index] ?? 0)), 0) === 0;
    },
    subtle: crypto.subtle,
    webcrypto: crypto,
  };
}
