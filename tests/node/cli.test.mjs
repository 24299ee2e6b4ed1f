import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { ENGINE, MODERN_META, PROGRAM, run, scratch, serveHttp, untilListening, freePort } from './support.mjs';

const GREETER = 'lessons/pages/playground/v2.ts';
const source = readFileSync(GREETER, 'utf8');
const call = {
  jsonrpc: '2.0',
  id: 1,
  method: 'tools/call',
  params: { name: 'greet', arguments: { name: 'Ada' }, _meta: MODERN_META },
};
const serveOnce = (file, ...flags) =>
  run([...ENGINE, file, '--stdio', ...flags], { input: `${JSON.stringify(call)}\r\n` });

test('check proves the course, on the official SDK too', async () => {
  const { code, stdout } = await run([PROGRAM, 'check', '--json', '--official', '--seed', process.env.SEED ?? '1']);
  const { lessons, tasks, questions, problems, seed } = JSON.parse(stdout);
  assert.deepEqual(problems, [], `seed ${seed}: ${JSON.stringify(problems, null, 1)}`);
  assert.ok(code === 0 && lessons === 15 && tasks >= 72 && questions >= 60, stdout);
});

test('check reports every fault of a lesson with its file and line', async (t) => {
  const lessons = scratch(t);
  const manifest = join(lessons, '01-spoiled/lesson.toml');
  cpSync('lessons/09-why-use-an-sdk', join(lessons, '01-spoiled'), { recursive: true });
  const spoiled = readFileSync(manifest, 'utf8')
    .replace('owner = "sdk"\nrule = "mcp-name"', 'owner = "you"\nrule = "mcp-name"')
    .replace("'Bonjour' : 'Hello'", "'Salut' : 'Hello'")
    .replace('headers = { Mcp-Name', 'hedaers = { Mcp-Name');
  writeFileSync(manifest, `\ufeff${spoiled.replaceAll('\n', '\r\n')}`);
  const { code, stdout } = await run([PROGRAM, 'check', lessons]);
  const lineOf = (text) => spoiled.slice(0, spoiled.indexOf(text)).split('\n').length;
  assert.equal(code, 1);
  assert.match(stdout, new RegExp(`lesson.toml:${lineOf('hedaers')}: a step has no key`));
  assert.match(stdout, new RegExp(`lesson.toml:${lineOf('id = "who-name"') - 1}: .*another owner`));
  assert.match(stdout, /lesson.toml:\d+: task `language`: the solution fails.*Salut/);
});

test('serve keeps stdout for the protocol, and traces on stderr', async (t) => {
  const folder = scratch(t, { 'noisy.ts': `\ufeff${source}console.log('ready');`.replaceAll('\n', '\r\n') });
  const { stdout, stderr } = await serveOnce(join(folder, 'noisy.ts'), '--trace');
  assert.equal(JSON.parse(stdout).result.content[0].text, 'Hello, Ada!');
  assert.match(stderr, /warning: .*console\.log[^]*ready/);
  assert.match(stderr, /tools\/call greet[^]*✓ validation sdk[^]*✓ handler +you/);
});

test('serve names what is wrong with a file, at its line', async (t) => {
  const folder = scratch(t, {
    'fs.ts': `${source.replace("import { z } from 'zod';", "import fs from 'node:fs';")}fs.read();`,
  });
  assert.match((await serveOnce(join(folder, 'fs.ts'))).stderr, /line 2: The sandbox cannot offer 'node:fs'/);
  assert.match((await serveOnce(GREETER, '--sdk', 'v1')).stderr, /imports is v2/);
  assert.equal((await serveOnce('missing.ts')).code, 2);
});

test('serve refuses deep nesting and a huge body, and carries on', async (t) => {
  const { url } = await serveHttp(t, ENGINE, GREETER, 'v2');
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const status = async (body) => (await fetch(url, { method: 'POST', headers, body })).status;
  assert.equal(await status('['.repeat(1_000_000)), 400);
  assert.equal(await status('x'.repeat(5_000_000)), 413);
  assert.equal(await status(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' })), 200);
});

test('serve leaves no child behind, even when killed during an endless loop', async (t) => {
  const folder = scratch(t, { 'loop.ts': `${source}console.error('looping'); setTimeout(() => { for (;;); }, 50);` });
  const server = spawn(PROGRAM, ['serve', join(folder, 'loop.ts'), '--stdio']);
  await once(server.stderr, 'data');
  await sleep(200);
  const child = (await run(['pgrep', '-P', String(server.pid)])).stdout.trim();
  assert.match(child, /^\d+$/);
  server.kill('SIGKILL');
  const isAlive = async () => /^[^Z]/.test((await run(['ps', '-o', 'stat=', '-p', child])).stdout.trim());
  for (let tries = 0; tries < 100 && (await isAlive()); tries++) await sleep(50);
  assert.equal(await isAlive(), false);
});

test('doctor exits with 0, 1 or 2, and reads standard input', async () => {
  const doctor = (input) => run([PROGRAM, 'doctor', '-', '--json'], { input });
  assert.equal((await doctor(readFileSync('tests/captures/12-stdio.jsonl'))).code, 0);
  const faulty = await doctor(readFileSync('tests/captures/08-sse.txt'));
  assert.deepEqual([faulty.code, JSON.parse(faulty.stdout).faults[0].line], [1, 10]);
  assert.equal((await doctor('A shopping list')).code, 2);
  assert.match((await doctor(Buffer.alloc(65 * 2 ** 20, 'x'))).stderr, /over 64 MiB/);
});

test('the package works where it is unpacked', async (t) => {
  const folder = scratch(t);
  const archive = (await run(['scripts/package', '--built'])).stdout.trim();
  await run(['tar', 'xzf', archive, '-C', folder, '--strip-components=1']);
  const [program, port, cwd] = [join(folder, 'mcp-workbook'), await freePort(), scratch(t)];
  const server = spawn(program, ['open', '--port', String(port)], { cwd });
  t.after(() => server.kill());
  await untilListening(port, server);
  assert.match(await (await fetch(`http://127.0.0.1:${port}/lessons/why-use-an-sdk/`)).text(), /Follow one request/);
  assert.equal((await run([program, 'check', '--lesson', 'first-request'], { cwd })).code, 0);
  const served = await run([program, 'serve', join(folder, GREETER), '--stdio'], { cwd, input: JSON.stringify(call) });
  assert.match(served.stdout, /Hello, Ada!/);
});
