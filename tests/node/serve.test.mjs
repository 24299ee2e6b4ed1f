import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { ENGINE, freePort, MODERN_META, PROGRAM, run, scratch, serveHttp, untilListening } from './support.mjs';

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

const HEADERS = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
const clientInfo = { name: 'test', version: '1' };
const INITIALIZE = {
  jsonrpc: '2.0',
  id: 0,
  method: 'initialize',
  params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo },
};

/** A greeter on disk, with this expression for its text and these lines at its end. */
function answering(t, expression, lines = '') {
  const text = source.replace('{ name }', '{ name }, ctx').replace('`Hello, ${name}!`', () => expression) + lines;
  return join(scratch(t, { 'server.ts': text }), 'server.ts');
}

async function untilSaid(stream, pattern) {
  let said = '';
  for await (const chunk of stream.iterator({ destroyOnReturn: false })) if (pattern.test((said += chunk))) return said;
  assert.fail(`It ended after saying: ${said}`);
}

test('serve keeps stdout for the protocol, and traces on stderr', async (t) => {
  const folder = scratch(t, { 'noisy.ts': `\ufeff${source}console.log('ready');`.replaceAll('\n', '\r\n') });
  const { stdout, stderr } = await serveOnce(join(folder, 'noisy.ts'), '--trace');
  assert.equal(JSON.parse(stdout).result.content[0].text, 'Hello, Ada!');
  assert.match(stderr, /warning: .*console\.log[^]*ready/);
  assert.match(stderr, /tools\/call greet[^]*✓ validation sdk[^]*✓ handler +you/);
});

test('serve names what is wrong with a file, at its line', async (t) => {
  const folder = scratch(t, {
    'axios.ts': `${source.replace("import { z } from 'zod';", "import axios from 'axios';")}axios();`,
  });
  assert.match((await serveOnce(join(folder, 'axios.ts'))).stderr, /line 2: The workbook cannot offer 'axios'/);
  assert.match((await serveOnce(GREETER, '--sdk', 'v1')).stderr, /imports is v2/);
  assert.equal((await serveOnce('missing.ts')).code, 2);
});

test('a served file is the main thread of its program', async (t) => {
  const file = answering(
    t,
    '`${isMainThread} ${workerData}`',
    "import { isMainThread, workerData } from 'node:worker_threads';",
  );
  assert.equal(JSON.parse((await serveOnce(file)).stdout).result.content[0].text, 'true null');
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

test('each reported file gives what it gives on Node', async () => {
  for (const [file, expected] of Object.entries(JSON.parse(readFileSync('tests/files/expected.json')))) {
    const [, name] = /[tT]ool\(['"](\w+)/.exec(readFileSync(`tests/files/${file}`, 'utf8'));
    const params = { name, arguments: { box: 'a@b.example', to: 'a@b.example' } };
    const input = [INITIALIZE, { ...call, params }].map((message) => `${JSON.stringify(message)}\n`).join('');
    const { stdout } = await run([...ENGINE, `tests/files/${file}`, '--stdio'], { input });
    const { result, error } = JSON.parse(stdout.trim().split('\n').at(-1));
    assert.deepEqual(error ? { code: error.code } : { result }, expected, file);
  }
});

test("a file has Node's real modules and globals, and is waited for", async (t) => {
  const lines = `import { readFile } from 'node:fs/promises';
    import { gzip, gunzipSync } from 'node:zlib';
    import { promisify } from 'node:util';
    import { serveStdio } from '@modelcontextprotocol/server/stdio';
    let packed;
    readFile(new URL(import.meta.url)).then(promisify(gzip)).then((bytes) => ((packed = bytes), serveStdio(createServer)));`;
  const file = answering(t, "`${gunzipSync(packed).includes('gzip')} ${process.version} ${process.env.PATH}`", lines);
  assert.equal(
    JSON.parse((await serveOnce(file)).stdout).result.content[0].text,
    `true ${process.version} ${process.env.PATH}`,
  );
});

test('a call under way is answered long after the input has ended', async (t) => {
  const { code, stdout } = await serveOnce(answering(t, "await new Promise((done) => setTimeout(done, 2500, 'slow'))"));
  assert.deepEqual([code, JSON.parse(stdout).result.content[0].text], [0, 'slow']);
});

test('a call that can never be answered is owned up to', async (t) => {
  const { code, stderr } = await serveOnce(answering(t, 'await new Promise(() => {})'));
  assert.equal(code, 1);
  assert.match(stderr, /no reply/);
});

for (const [cause, exitCode, words] of [
  ["throw new Error('late')", 1, /line \d+: late/],
  ['process.exit(7)', 7, /process.exit\(7\)/],
  ["Promise.reject('plain')", 1, /plain/],
]) {
  test(`after ${cause} serve exits as Node would, on either transport`, async (t) => {
    const [file, port] = [answering(t, `await new Promise(() => setTimeout(() => { ${cause}; }))`), await freePort()];
    const [onStdio, onHttp] = [['--stdio'], ['--http', String(port)]].map((flags) =>
      spawn(PROGRAM, ['serve', file, ...flags]),
    );
    const endings = [onStdio, onHttp].map((child) =>
      Promise.all([once(child, 'exit'), untilSaid(child.stderr, words)]),
    );
    t.after(() => [onStdio, onHttp].forEach((child) => child.kill()));
    onStdio.stdin.write(`${JSON.stringify(call)}\n`);
    await untilListening(port, onHttp);
    const body = JSON.stringify({ ...call, params: { ...call.params, _meta: undefined } });
    await fetch(`http://127.0.0.1:${port}/mcp`, { method: 'POST', headers: HEADERS, body })
      .then((response) => response.text())
      .catch(() => {});
    assert.deepEqual(
      (await Promise.all(endings)).map(([[code]]) => code),
      [exitCode, exitCode],
    );
  });
}

test("a signal reaches the file's own listener", async (t) => {
  const file = answering(
    t,
    "''",
    "process.on('SIGTERM', () => setTimeout(() => process.exit(5), 10)); console.error('ready');",
  );
  const server = spawn(PROGRAM, ['serve', file, '--stdio']);
  server.stdin.write(`${JSON.stringify(call)}\n`);
  await once(server.stdout, 'data');
  server.kill('SIGTERM');
  assert.equal((await once(server, 'exit'))[0], 5);
});

/** A greeter that mounts itself, with `inListener` before it hands a request on. Gives the process and a way to call it. */
async function mounted(t, expression, inListener, lines) {
  const mounting = `import http from 'node:http';
    import { createMcpHandler } from '@modelcontextprotocol/server';
    import { toNodeHandler } from '@modelcontextprotocol/node';
    const handle = toNodeHandler(createMcpHandler(createServer));
    const app = http.createServer((req, res) => { ${inListener}; handle(req, res); }).listen(3000);`;
  const port = await freePort();
  const server = spawn(PROGRAM, ['serve', answering(t, expression, mounting + lines), '--http', String(port)]);
  t.after(() => server.kill());
  await untilListening(port, server);
  const body = JSON.stringify({ ...call, params: { ...call.params, _meta: undefined } });
  const post = async (user) =>
    (await fetch(`http://127.0.0.1:${port}/mcp`, { method: 'POST', headers: { ...HEADERS, user }, body })).text();
  return { server, post };
}

test('a file that closes its server on a signal finishes the call under way', async (t) => {
  const { server, post } = await mounted(
    t,
    "(process.kill(process.pid, 'SIGTERM'), await new Promise((done) => process.once('SIGTERM', () => setTimeout(done, 200, 'slow'))))",
    '',
    "process.on('SIGTERM', () => app.close(() => process.exit(4)));",
  );
  const [reply, [code]] = await Promise.all([post('ada'), once(server, 'exit')]);
  assert.deepEqual([reply.includes('"text":"slow"'), code], [true, 4]);
});

test("a handler has the AsyncLocalStorage store of its own request's mounting", async (t) => {
  const { post } = await mounted(
    t,
    'users.getStore()',
    'return users.run(req.headers.user, () => handle(req, res))',
    "import { AsyncLocalStorage } from 'node:async_hooks'; const users = new AsyncLocalStorage();",
  );
  const [first, second] = await Promise.all([post('ada'), post('bo')]);
  assert.match(first + second, /"text":"ada"[^]*"text":"bo"/);
});

test('a response that is not text is owned up to', async (t) => {
  const { server, post } = await mounted(t, "''", 'return res.end(Buffer.from([0x1f, 0x8b]))', '');
  const [said] = await Promise.all([untilSaid(server.stderr, /cut off/), assert.rejects(post('ada'))]);
  assert.match(said, /limit: a response must be UTF-8/);
});

test('a file hears an uncaught error once, and the end of its input', async (t) => {
  const file = answering(
    t,
    "await new Promise((done) => setTimeout(() => { setTimeout(done, 20, 'alive'); throw new Error('late'); }))",
    "process.once('uncaughtException', () => {}); process.stdin.on('end', () => process.exit(7));",
  );
  const { code, stdout } = await serveOnce(file);
  assert.deepEqual([code, JSON.parse(stdout).result.content[0].text], [7, 'alive']);
});

test('a thousand further sessions leave the first one working', async (t) => {
  const { url } = await serveHttp(t, ENGINE, 'lessons/pages/playground/v1.ts', 'v1');
  const post = async (message, more) => {
    const response = await fetch(url, {
      method: 'POST',
      headers: { ...HEADERS, ...more },
      body: JSON.stringify(message),
    });
    return (await response.text(), response);
  };
  const first = (await post(INITIALIZE)).headers.get('mcp-session-id');
  for (let count = 0; count < 1001; count++) await post(INITIALIZE);
  assert.equal((await post({ jsonrpc: '2.0', id: 1, method: 'ping' }, { 'mcp-session-id': first })).status, 200);
});

test('a client that stops reading is cut off, and that is said', async (t) => {
  const notification =
    "{ method: 'notifications/progress', params: { progressToken: 1, progress: 1, message: 'x'.repeat(1e6) } }";
  const file = answering(
    t,
    `await (async () => { while (!ctx.mcpReq.signal.aborted) await ctx.mcpReq.notify(${notification}); })()`,
  );
  const port = await freePort();
  const server = spawn(PROGRAM, ['serve', file, '--http', String(port)]);
  t.after(() => server.kill());
  await untilListening(port, server);
  const request = http.request(
    { host: '127.0.0.1', port, path: '/mcp', method: 'POST', headers: HEADERS },
    (response) => response.pause().on('error', () => {}),
  );
  t.after(() => request.destroy());
  request.on('error', () => {}).end(JSON.stringify({ ...call, params: { ...call.params, _meta: undefined } }));
  const responding = once(request, 'response');
  assert.match(await untilSaid(server.stderr, /cut off/), /32 MiB unread/);
  await assert.rejects((await responding)[0].toArray(), { code: 'ECONNRESET' });
});

test('a file waits while nobody reads its output', async (t) => {
  const flood = `process.stdin.once('data', () => {
    for (let count = 1; count <= 200; count++) {
      process.stdout.write('x'.repeat(1e6) + '\\n');
      fs.writeFileSync(import.meta.dirname + '/count', String(count));
    }
  });`;
  const folder = scratch(t, { 'flood.mjs': `import fs from 'node:fs'; ${flood}`, count: '0' });
  const server = spawn(PROGRAM, ['serve', join(folder, 'flood.mjs'), '--stdio']);
  t.after(() => server.kill('SIGKILL'));
  const written = () => Number(readFileSync(join(folder, 'count'), 'utf8'));
  server.stdin.end('go\n');
  while (written() < 30) await sleep(20);
  await sleep(500);
  assert.ok(written() < 100, `${written()} MB were taken`);
  let bytes = 0;
  for await (const chunk of server.stdout) bytes += chunk.length;
  assert.equal(bytes, 200 * 1_000_001);
});
