// What the tests of the page take from the lessons and the built site.
import { readdirSync, readFileSync } from 'node:fs';
import { brotliCompressSync } from 'node:zlib';

export const LESSON = '/lessons/why-use-an-sdk/';
export const GREETER = readFileSync('lessons/05-why-use-an-sdk/server.ts', 'utf8');
export const SLUGS = readdirSync('lessons')
  .filter((name) => /^\d/.test(name))
  .map((name) => name.replace(/^\d+-/, ''));

/** The greeter, with this expression for its text. */
export const answering = (expression) => GREETER.replace('`Hello, ${name}!`', () => expression);

export const PYTHON_GREETER = readFileSync('lessons/pages/playground/server.py', 'utf8');
export const answeringInPython = (expression) => PYTHON_GREETER.replace('f"Hello, {name}!"', () => expression);

/** What each cell of a lesson's tables must say, in order. */
export function tableCellsOf(slug) {
  const folder = readdirSync('lessons').find((name) => name.replace(/^\d+-/, '') === slug);
  const rows = readFileSync(`lessons/${folder}/lesson.toml`, 'utf8').matchAll(/^holds = (\[[a-z, ]+\])/gm);
  return [...rows].flatMap(([, holds]) => JSON.parse(holds)).map((holds) => (holds ? '✓ Yes' : '✕ No'));
}

const sizes = {};
export const compressedSizeOf = (file) => (sizes[file] ??= brotliCompressSync(readFileSync(file)).length);
