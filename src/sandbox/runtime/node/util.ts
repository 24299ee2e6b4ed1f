// `node:util` and `node:url`: npm's ports, with what Node has gained since.
import { format, formatWithOptions, inspect, stripVTControlCharacters } from 'node-inspect-extracted';
import path from 'path';
import urlPort from 'url';
import utilPort from 'util';
import { isDeepStrictEqual } from './assert';

const CUSTOM = Symbol.for('nodejs.util.promisify.custom');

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
