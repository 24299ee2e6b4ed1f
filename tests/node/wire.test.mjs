import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ENGINE, run } from './support.mjs';

test('the engine matches every recording of the real SDKs but the lone surrogate', async () => {
  const { stdout } = await run([process.execPath, 'tests/wire/compare.mjs', '--', ...ENGINE]);
  assert.deepEqual(stdout.match(/^FAIL .*/gm), ['FAIL v2 http: a lone surrogate survives [handler]'], stdout);
  assert.ok(Number(/(\d+) passed/.exec(stdout)[1]) >= 182);
});
