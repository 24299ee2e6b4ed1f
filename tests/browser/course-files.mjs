// What the tests of the page take from the lessons.
import { readdirSync, readFileSync } from 'node:fs';

export const LESSON = '/lessons/why-use-an-sdk/';
export const GREETER = readFileSync('lessons/09-why-use-an-sdk/server.ts', 'utf8');
export const SLUGS = readdirSync('lessons')
  .filter((name) => /^\d/.test(name))
  .map((name) => name.replace(/^\d+-/, ''));

/** The greeter, with this expression for its text. */
export const answering = (expression) => GREETER.replace('`Hello, ${name}!`', () => expression);
