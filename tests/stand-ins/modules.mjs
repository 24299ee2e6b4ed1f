import assert from 'assert';
import * as path from 'node:path';
import querystring from 'node:querystring';
import url from 'node:url';
import util, { isDeepStrictEqual } from 'node:util';

console.log(hoisted(), typeof z, "import.meta.url; require('fs')", `${import.meta.url}`.startsWith('file://'));
export function hoisted() {
  return 'hoisted';
}
import z from 'zod';
export default (1, 2);

globalThis.counter = 1;
console.log(
  ++counter,
  globalThis.counter,
  'Map' in globalThis,
  global === globalThis,
  typeof window,
  globalThis.atob('YQ=='),
);
console.log(
  (await import('node:path')).join('a', '..', 'b.ts'),
  path.extname('a.ts'),
  path.default.sep,
  await import('missing').catch(() => 'caught'),
);
console.log(
  isDeepStrictEqual({ a: [1], b: 2 }, { b: 2, a: [1] }),
  isDeepStrictEqual([1], ['1']),
  util.inspect('a'),
  util.types.isDate(new Date()),
);
console.log(
  await util.promisify((value, done) => done(null, value))(3),
  { ...querystring.parse('a=1&a=2&b=%20') },
  url.parse('/a?b=1', true).query.b,
);
console.log(url.fileURLToPath(url.pathToFileURL('/a b/c#.ts')), process.argv.length, typeof process.hrtime.bigint());
await assert.rejects(async () => assert.match('a', /b/), { code: 'ERR_ASSERTION' });
assert.throws(() => assert.deepStrictEqual({ a: 1 }, { a: '1' }), assert.AssertionError);
const whole = { a: 1, list: [1, { b: 2, c: 3 }, 4] };
for (const part of [{ a: 1 }, { list: [{ b: 2 }, 4] }, { list: [4, 1] }, { a: '1' }, { z: undefined }, { list: {} }]) {
  console.log(
    await Promise.resolve()
      .then(() => assert.partialDeepStrictEqual(whole, part))
      .then(
        () => 'in',
        () => 'not in',
      ),
  );
}
