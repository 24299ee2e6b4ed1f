import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { cpSync, existsSync, globSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { test } from 'node:test';
import { QUIRKY } from './outside.mjs';
import { MODERN_META, PROGRAM, run, scratch, untilListening, freePort } from './support.mjs';

const GREETER = 'lessons/pages/playground/v2.ts';
const call = {
  jsonrpc: '2.0',
  id: 1,
  method: 'tools/call',
  params: { name: 'greet', arguments: { name: 'Ada' }, _meta: MODERN_META },
};

test('check reports every fault of a lesson with its file and line', async (t) => {
  const lessons = scratch(t);
  const manifest = join(lessons, '01-spoiled/lesson.toml');
  cpSync('lessons/05-why-use-an-sdk', join(lessons, '01-spoiled'), { recursive: true });
  const spoiled = readFileSync(manifest, 'utf8')
    .replace('owner = "sdk"\nrule = "mcp-name"', 'owner = "you"\nrule = "mcp-name"')
    .replace("'Bonjour' : 'Hello'", "'Salut' : 'Hello'")
    .replace('headers = { Mcp-Name', 'hedaers = { Mcp-Name');
  writeFileSync(manifest, `\ufeff${spoiled.replaceAll('\n', '\r\n')}`);
  const { code, stdout } = await run([PROGRAM, 'check', lessons]);
  const lineOf = (text) => spoiled.slice(0, spoiled.indexOf(text)).split('\n').length;
  assert.equal(code, 1);
  assert.match(stdout, new RegExp(`lesson.toml:${lineOf('hedaers')}: unknown field .hedaers.`));
  assert.doesNotMatch(stdout, /try `wrong-name`/, 'the button fails only for want of the misspelt key');
  assert.match(stdout, new RegExp(`lesson.toml:${lineOf('id = "who-name"') - 1}: .*another owner`));
  assert.match(stdout, /lesson.toml:\d+: task `language`: the solution fails.*Salut/);
});

test('doctor exits with 0, 1, 2 or 3, and reads standard input', async () => {
  const doctor = (input) => run([PROGRAM, 'doctor', '-', '--json'], { input });
  assert.equal((await doctor(readFileSync('tests/captures/12-stdio.jsonl'))).code, 0);
  const faulty = await doctor(readFileSync('tests/captures/08-sse.txt'));
  assert.deepEqual([faulty.code, JSON.parse(faulty.stdout).faults[0].line], [1, 10]);
  assert.equal((await doctor('A shopping list')).code, 2);
  const unsure = await doctor('Error: something that nobody has seen');
  assert.deepEqual([unsure.code, JSON.parse(unsure.stdout).verdict], [3, 'cannot-tell']);
  assert.match((await doctor(Buffer.alloc(65 * 2 ** 20, 'x'))).stderr, /over 64 MiB/);
});

test('doctor --masked prints the log with only its secrets changed', async () => {
  const { code, stdout } = await run([PROGRAM, 'doctor', '-', '--masked'], {
    input: 'Not MCP\r\nDB_PASSWORD=hunter2\r\n',
  });
  assert.deepEqual([code, stdout], [0, 'Not MCP\r\nDB_PASSWORD=MASKED-0001\r\n']);
});

test('site replaces only what it wrote', async (t) => {
  const [out, lessons] = [scratch(t, { CNAME: 'mine' }), scratch(t)];
  const site = (folder, ...flags) => run([PROGRAM, 'site', '--out', folder, ...flags]);
  const own = ['CNAME', '.git/HEAD', 'assets/logo.svg', 'lessons/capstone/notes.txt'];
  assert.equal((await site(out)).code, 0);
  mkdirSync(join(out, '.git'));
  for (const path of own) writeFileSync(join(out, path), 'mine');
  cpSync('lessons/02-first-request', join(lessons, '02-first-request'), { recursive: true });
  assert.equal((await site(out, '--lessons', lessons)).code, 0);
  for (const path of own) assert.equal(readFileSync(join(out, path), 'utf8'), 'mine');
  assert.ok(!existsSync(join(out, 'lessons/capstone/index.html')) && !existsSync(join(out, 'lessons/json-rpc')));

  rmSync(join(out, 'index.html'));
  symlinkSync('CNAME', join(out, 'index.html'));
  assert.deepEqual([(await site(out)).code, readFileSync(join(out, 'CNAME'), 'utf8')], [2, 'mine']);

  const other = scratch(t, { 'service-worker.js': 'mine' });
  mkdirSync(join(other, 'assets'));
  const refused = await site(other);
  assert.deepEqual([refused.code, readFileSync(join(other, 'service-worker.js'), 'utf8')], [2, 'mine']);
  assert.match(refused.stderr, /service-worker.js is not from an earlier site/);
});

test('the package works where it is unpacked', async (t) => {
  const folder = scratch(t);
  const archive = (await run(['scripts/package', '--built'])).stdout.trim();
  await run(['tar', 'xzf', archive, '-C', folder, '--strip-components=1']);
  const [program, port, cwd] = [join(folder, 'mcp-workbook'), await freePort(), scratch(t)];
  // A project's own folders of these names are not the course.
  for (const name of ['dist', 'lessons']) {
    mkdirSync(join(cwd, name));
    writeFileSync(join(cwd, name, 'index.html'), 'My own');
  }
  const server = spawn(program, ['open', '--port', String(port)], { cwd });
  t.after(() => server.kill());
  await untilListening(port, server);
  assert.match(await (await fetch(`http://127.0.0.1:${port}/lessons/why-use-an-sdk/`)).text(), /Follow one request/);
  assert.equal((await run([program, 'check', '--lesson', 'first-request'], { cwd })).code, 0);
  assert.equal((await run([program, 'grade', 'first-request/welcome', join(folder, GREETER)], { cwd })).code, 1);
  assert.equal((await run([program, 'site', '--out', 'public'], { cwd })).code, 0);
  assert.ok(existsSync(join(cwd, 'public/playground/index.html')));
  const served = await run([program, 'serve', join(folder, GREETER), '--stdio'], { cwd, input: JSON.stringify(call) });
  assert.match(served.stdout, /Hello, Ada!/);

  const [packed] = globSync(resolve('target/package/*.tgz'));
  const npx = (...args) => run(['npx', '--yes', '--cache', join(folder, 'npm'), `file:${packed}`, ...args], { cwd });
  assert.equal((await npx('doctor', '--', ...QUIRKY)).code, 0);
  assert.equal((await npx('grade', 'first-request/welcome', join(folder, GREETER))).code, 1);
  assert.equal((await npx('site', '--out', 'from-npm')).code, 0);
  assert.ok(existsSync(join(cwd, 'from-npm/inspect/index.html')));
});
