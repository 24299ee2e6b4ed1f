import { Buffer } from 'buffer';

// The npm package predates Node's base64url, which signed state and tokens are written in.
const { from } = Buffer;
const { toString } = Buffer.prototype;
Buffer.from = ((value: string, encoding?: BufferEncoding, length?: number) =>
  Reflect.apply(from, Buffer, [value, encoding === 'base64url' ? 'base64' : encoding, length])) as typeof from;
Buffer.prototype.toString = function (this: Buffer, encoding?: BufferEncoding, ...range: number[]) {
  if (encoding !== 'base64url') return toString.call(this, encoding, ...range);
  return toString
    .call(this, 'base64', ...range)
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .replaceAll('=', '');
};

export { Buffer };
export { cryptoModule } from '../node/crypto';
export { asFetch, httpModule } from '../node/http';
