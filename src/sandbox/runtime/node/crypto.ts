// The symmetric half of `node:crypto`, on the noble libraries.
import { gcm } from '@noble/ciphers/aes.js';
import { equalBytes } from '@noble/ciphers/utils.js';
import { hkdf } from '@noble/hashes/hkdf.js';
import { hmac } from '@noble/hashes/hmac.js';
import { md5, sha1 } from '@noble/hashes/legacy.js';
import { pbkdf2 } from '@noble/hashes/pbkdf2.js';
import { scrypt } from '@noble/hashes/scrypt.js';
import { sha224, sha256, sha384, sha512 } from '@noble/hashes/sha2.js';
import { Buffer } from 'buffer';
import type { ScryptOptions } from 'node:crypto';
import { FEW_BYTES } from '../chance';
import { pageLimit } from './limits';

class SecretKey {
  readonly type = 'secret';
  constructor(readonly bytes: Buffer) {}
  export = () => Buffer.from(this.bytes);
}

type Data = string | ArrayBufferView | ArrayBuffer | SecretKey;
type Encoding = BufferEncoding | 'buffer' | undefined;

const HASHES = { md5, sha1, sha224, sha256, sha384, sha512 };
const TAG_BYTES = 16;
const MAX_RANDOM_BYTES_AT_ONCE = 65_536;

const coded = (error: Error, code: string) => Object.assign(error, { code });
const encoded = (bytes: Uint8Array, encoding: Encoding) =>
  encoding && encoding !== 'buffer' ? Buffer.from(bytes).toString(encoding) : Buffer.from(bytes);

function bytesOf(data: Data, encoding?: Encoding): Buffer {
  if (typeof data === 'string') return Buffer.from(data, encoding as BufferEncoding);
  if (data instanceof SecretKey) return data.bytes;
  if (data instanceof ArrayBuffer) return Buffer.from(data);
  if (ArrayBuffer.isView(data)) return Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  const message = `The argument must be a string, a Buffer, a TypedArray or a DataView. Received ${typeof data}`;
  throw coded(new TypeError(message), 'ERR_INVALID_ARG_TYPE');
}

function hashNamed(algorithm: string) {
  const name = algorithm.toLowerCase().replace('-', '');
  if (!Object.hasOwn(HASHES, name)) throw pageLimit(`digest named ${algorithm}`);
  return HASHES[name as keyof typeof HASHES];
}

function digester(state: { update(bytes: Uint8Array): unknown; digest(): Uint8Array; clone(): typeof state }) {
  const self = {
    update: (data: Data, encoding?: Encoding) => (state.update(bytesOf(data, encoding)), self),
    digest: (encoding?: Encoding) => encoded(state.digest(), encoding),
    copy: (): unknown => digester(state.clone()),
    get write(): never {
      throw pageLimit('hash that works as a stream, only update() and digest()');
    },
  };
  return self;
}

/** AES-GCM. The library takes a whole message, so each piece of output is cut from all of the input so far. */
function cipher(encrypts: boolean, algorithm: string, key: Data, iv: Data, { authTagLength = TAG_BYTES } = {}) {
  if (authTagLength !== TAG_BYTES) throw pageLimit(`authTagLength other than ${TAG_BYTES}`);
  const bits = /^aes-(128|192|256)-gcm$/i.exec(algorithm)?.[1];
  if (!bits) throw pageLimit(`cipher named ${algorithm}`);
  if (bytesOf(key).length * 8 !== Number(bits))
    throw coded(new RangeError('Invalid key length'), 'ERR_CRYPTO_INVALID_KEYLEN');
  const aes = () => gcm(bytesOf(key), bytesOf(iv), associated);
  let input = Buffer.alloc(0);
  let given = 0;
  let tag: Uint8Array = new Uint8Array();
  let associated: Uint8Array | undefined;

  /** Both directions apply the same key stream. Until the end, only base64's whole groups of three can be given. */
  function output(to: Encoding, isFinal: boolean) {
    const end = isFinal || !to?.startsWith('base64') ? input.length : input.length - (input.length % 3);
    const bytes = aes().encrypt(input).subarray(given, end);
    given = end;
    return encoded(bytes, to);
  }

  const self = {
    setAAD: (data: Data) => ((associated = bytesOf(data)), self),
    setAuthTag: (data: Data, encoding?: Encoding) => ((tag = bytesOf(data, encoding)), self),
    getAuthTag: () => Buffer.from(tag),
    update(data: Data, from?: Encoding, to?: Encoding) {
      input = Buffer.concat([input, bytesOf(data, from)]);
      return output(to, false);
    },
    final(to?: Encoding) {
      try {
        if (encrypts) tag = aes().encrypt(input).subarray(-TAG_BYTES);
        else aes().decrypt(Buffer.concat([input, tag]));
      } catch {
        throw new Error('Unsupported state or unable to authenticate data');
      }
      return output(to, true);
    },
  };
  return self;
}

function fillRandomly(bytes: Buffer): void {
  for (let start = 0; start < bytes.length; start += MAX_RANDOM_BYTES_AT_ONCE)
    crypto.getRandomValues(bytes.subarray(start, start + MAX_RANDOM_BYTES_AT_ONCE) as Uint8Array<ArrayBuffer>);
}

function randomInt(first: number, second?: number): number {
  const [min, max] = second === undefined ? [0, first] : [first, second];
  if (!Number.isSafeInteger(min) || !Number.isSafeInteger(max) || max <= min)
    throw coded(new RangeError('"max" must be a safe integer that is greater than "min".'), 'ERR_OUT_OF_RANGE');
  const [draw = 0n] = crypto.getRandomValues(new BigUint64Array(1));
  return min + Number(draw % BigInt(max - min));
}

/** The form of a function that takes a callback. With none, it returns the result. */
function withCallback<Args extends unknown[]>(work: (...args: Args) => unknown) {
  return (...args: unknown[]) => {
    const callback =
      typeof args.at(-1) === 'function' ? (args.pop() as (error: null, result: unknown) => void) : undefined;
    const result = work(...(args as Args));
    return callback ? queueMicrotask(() => callback(null, result)) : result;
  };
}

const pbkdf2Sync = (password: Data, salt: Data, c: number, dkLen: number, digest: string) =>
  Buffer.from(pbkdf2(hashNamed(digest), bytesOf(password), bytesOf(salt), { c, dkLen }));
function scryptSync(password: Data, salt: Data, dkLen: number, options: ScryptOptions = {}) {
  const { cost = 16_384, blockSize = 8, parallelization = 1, N = cost, r = blockSize, p = parallelization } = options;
  return Buffer.from(scrypt(bytesOf(password), bytesOf(salt), { N, r, p, dkLen }));
}
const hkdfSync = (digest: string, key: Data, salt: Data, info: Data, length: number) =>
  hkdf(hashNamed(digest), bytesOf(key), bytesOf(salt), bytesOf(info), length).slice().buffer;

/** `onChance` hears of each draw that is small enough to come out the same twice. */
export function cryptoModule(onChance: () => void) {
  /** `offset` and `size` count the view's elements. */
  function randomFillSync<View extends ArrayBufferView>(view: View, offset = 0, size = Infinity): View {
    const { BYTES_PER_ELEMENT: unit = 1 } = view as { BYTES_PER_ELEMENT?: number };
    const bytes = bytesOf(view).subarray(offset * unit, (offset + size) * unit);
    if (bytes.length <= FEW_BYTES) onChance();
    fillRandomly(bytes);
    return view;
  }

  return {
    createCipheriv: cipher.bind(null, true),
    createDecipheriv: cipher.bind(null, false),
    createHash: (algorithm: string) => digester(hashNamed(algorithm).create()),
    createHmac: (algorithm: string, key: Data) => digester(hmac.create(hashNamed(algorithm), bytesOf(key))),
    createSecretKey: (key: Data, encoding?: Encoding) => new SecretKey(bytesOf(key, encoding)),
    getHashes: () => Object.keys(HASHES),
    getRandomValues: (view: ArrayBufferView) => randomFillSync(view),
    hash: (algorithm: string, data: Data, encoding: Encoding = 'hex') =>
      encoded(hashNamed(algorithm)(bytesOf(data)), encoding),
    hkdf: withCallback(hkdfSync),
    hkdfSync,
    pbkdf2: withCallback(pbkdf2Sync),
    pbkdf2Sync,
    randomBytes: withCallback((size: number) => randomFillSync(Buffer.alloc(size))),
    randomFillSync,
    randomInt: withCallback((first: number, second?: number) => (onChance(), randomInt(first, second))),
    randomUUID: () => crypto.randomUUID(),
    scrypt: withCallback(scryptSync),
    scryptSync,
    subtle: crypto.subtle,
    timingSafeEqual(one: Data, other: Data) {
      if (typeof one === 'string' || typeof other === 'string')
        throw coded(
          new TypeError('The arguments must be a Buffer, a TypedArray or a DataView.'),
          'ERR_INVALID_ARG_TYPE',
        );
      if (bytesOf(one).length !== bytesOf(other).length)
        throw coded(
          new RangeError('Input buffers must have the same byte length'),
          'ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH',
        );
      return equalBytes(bytesOf(one), bytesOf(other));
    },
    webcrypto: crypto,
  };
}
