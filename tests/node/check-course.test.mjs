// The longest test has a file to itself, so that the others run beside it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PROGRAM, run } from './support.mjs';

test('check proves the course, on the official SDK too', async () => {
  const { code, stdout } = await run([PROGRAM, 'check', '--json', '--official', '--seed', process.env.SEED ?? '1']);
  const { lessons, tasks, questions, problems, seed } = JSON.parse(stdout);
  assert.deepEqual(problems, [], `seed ${seed}: ${JSON.stringify(problems, null, 1)}`);
  assert.ok(code === 0 && lessons === 23 && tasks === 155 && questions === 191, stdout);
});
