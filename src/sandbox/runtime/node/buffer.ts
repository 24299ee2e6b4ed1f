// The `buffer` package, which predates Node's base64url. Signed state and tokens are written in that.
import * as port from 'buffer';

export const { Buffer } = port;
export const bufferModule = { ...port, atob, btoa, Blob, File };

const asBase64 = (argument: unknown, index: number) => (index > 0 && argument === 'base64url' ? 'base64' : argument);

// Its base64 decoder takes both alphabets already.
for (const [owner, name] of [
  [Buffer, 'from'],
  [Buffer, 'byteLength'],
  [Buffer.prototype, 'write'],
] as [Record<string, (...args: unknown[]) => unknown>, string][]) {
  const original = owner[name];
  owner[name] = function (...args) {
    return original?.apply(this, args.map(asBase64));
  };
}

const { isEncoding } = Buffer;
Buffer.isEncoding = (encoding): encoding is BufferEncoding => encoding === 'base64url' || isEncoding(encoding);

const { toString } = Buffer.prototype;
Buffer.prototype.toString = function (this: Buffer, encoding?: BufferEncoding, ...range: number[]) {
  if (encoding !== 'base64url') return toString.call(this, encoding, ...range);
  const base64: string = toString.call(this, 'base64', ...range);
  return base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
};
