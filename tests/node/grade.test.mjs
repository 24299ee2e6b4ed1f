import assert from 'node:assert/strict';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { PROGRAM, run, scratch } from './support.mjs';

const RIGHT = readFileSync('tests/attempts/why-use-an-sdk/language/right-import-z-from-zod.ts', 'utf8');
const grade = (task, file, options) => run([PROGRAM, 'grade', task, file, '--seed', process.env.SEED ?? '1'], options);

for (const file of globSync('tests/attempts/*/*/*').sort()) {
  const [slug, task, name] = file.split('/').slice(2);
  test(`${slug}/${task} judges ${name}`, async () => {
    const { code, stdout } = await grade(`${slug}/${task}`, file);
    assert.equal(code, name.startsWith('right') ? 0 : 1, stdout);
  });
}

test('every task lists a right answer besides its solution', () => {
  const tasks = globSync('lessons/*/lesson.toml').flatMap((file) =>
    readFileSync(file, 'utf8').split('[[task]]').slice(1),
  );
  assert.equal(tasks.length, 155);
  assert.deepEqual(
    tasks.filter((task) => !/^right = \[\s*["{]/m.test(task)),
    [],
  );
});

test('grade works from any folder, on a file as Windows saves it, and says what fails', async (t) => {
  const cwd = scratch(t, { 'mine.ts': `\ufeff${RIGHT.replaceAll('\n', '\r\n')}`, 'broken.ts': 'let a = ;' });
  assert.equal((await grade('why-use-an-sdk/language', 'mine.ts', { cwd })).code, 0);
  const broken = await grade('why-use-an-sdk/language', 'broken.ts', { cwd });
  assert.equal(broken.code, 1);
  assert.match(broken.stdout, /✕ .*\n +Your file did not run at line 1: Syntax error/);
});

test('grade exits with 2 for what it cannot use, and names the choices', async (t) => {
  const folder = scratch(t, { 'big.ts': ' '.repeat(2 ** 20 + 1), 'mine.ts': RIGHT });
  for (const [task, file, words] of [
    ['no-such/task', 'mine.ts', /Choose from .*first-request, /],
    ['why-use-an-sdk/nothing', 'mine.ts', /language, /],
    ['why-use-an-sdk/language', 'missing.ts', /cannot read/],
    ['why-use-an-sdk/language', 'big.ts', /over 1 MiB/],
  ]) {
    const { code, stderr } = await grade(task, join(folder, file));
    assert.equal(code, 2);
    assert.match(stderr, words);
  }
});
