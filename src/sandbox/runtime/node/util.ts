// `node:util` and `node:url`: npm's ports, with what Node has gained since.
import assert from 'assert';
import { format, formatWithOptions, inspect, stripVTControlCharacters } from 'node-inspect-extracted';
import path from 'path';
import urlPort from 'url';
import utilPort from 'util';

const CUSTOM = Symbol.for('nodejs.util.promisify.custom');

function isDeepStrictEqual(one: unknown, other: unknown): boolean {
  try {
    assert.deepStrictEqual(one, other, 'They differ');
    return true;
  } catch {
    return false;
  }
}

// The port looks for a symbol of its own.
const promisify = (original: () => void) => Reflect.get(Object(original), CUSTOM) ?? utilPort.promisify(original);

export const util = {
  ...utilPort,
  format,
  formatWithOptions,
  inspect,
  isDeepStrictEqual,
  promisify: Object.assign(promisify, { custom: CUSTOM }),
  stripVTControlCharacters,
  TextDecoder,
  TextEncoder,
};

export const url = {
  ...urlPort,
  URL,
  URLSearchParams,
  fileURLToPath: (address: string | URL) => decodeURIComponent(new URL(address).pathname),
  pathToFileURL: (file: string) => new URL(`file://${path.resolve(file).split('/').map(encodeURIComponent).join('/')}`),
};
