// `doctor` and `grade` on live servers.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { PYTHON, QUIRKY, SECRET, isRunning, listen, official, pidsIn, until } from './outside.mjs';
import { OFFICIAL, PROGRAM, run, scratch, serveHttp } from './support.mjs';

async function doctor(...args) {
  const { code, stdout } = await run([PROGRAM, 'doctor', '--json', ...args]);
  return { code, stdout, ...JSON.parse(stdout) };
}

test('no official server gets a fault', async (t) => {
  const after = (end) => t.after(end);
  const greeter = 'lessons/pages/playground/v2.ts';
  const servers = [
    ['--', official('everything')],
    ['--', official('memory')],
    ['--', official('filesystem'), scratch(t)],
    ['--', PYTHON, 'tests/peers/sdk_server.py'],
    ['--', 'target/peers/debug/rust-sdk-server'],
    ['--', ...OFFICIAL, greeter, '--sdk', 'v2', '--stdio'],
    [await listen(after, [official('everything'), 'streamableHttp'])],
    [await listen(after, [PYTHON, 'tests/peers/sdk_server.py'])],
    [(await serveHttp(t, OFFICIAL, greeter, 'v2')).url],
  ];
  for (const server of servers) {
    const { code, faults } = await doctor(...server);
    assert.deepEqual([code, faults], [0, []], server.join(' '));
  }
});

test('each quirk is named', async () => {
  const quirks = {
    banner: /not a message \(`Ready`\)/,
    'bad-schema': /inputSchema/,
    'no-list': /`tools.list` fails, though it is declared/,
    'no-newline': /no newline/,
    'endless-pages': /pages never end/,
    'answers-anything': /does not exist gets a result/,
    'loses-id-0': /the id 0 gets no reply/,
    fragile: /not JSON, the server answers no more.*SyntaxError/,
    crashes: /the list is on fire/,
    hangs: /`initialize` gets no reply within 2 s/,
    floods: /floods its output|not a message/,
  };
  for (const [quirk, cause] of Object.entries(quirks)) {
    const wait = quirk === 'hangs' ? ['--wait', '2'] : [];
    const { code, faults } = await doctor(...wait, '--env', `QUIRK=${quirk}`, '--', ...QUIRKY);
    assert.equal(code, 1, quirk);
    assert.match(faults.map((fault) => fault.cause).join('\n'), cause);
  }
  assert.equal((await doctor('--env', 'QUIRK=noisy', '--', ...QUIRKY)).code, 0);
});

test('a server that never starts is told from one that is not there', async () => {
  assert.match((await doctor('--wait', '1', '--', 'sleep', '100')).faults[0].cause, /has not read its input after 1 s/);
  assert.match((await doctor('--', 'no-such-program')).faults[0].cause, /could not find `no-such-program`/);
  assert.match((await doctor('--', 'cat', '/dev/zero')).faults[0].cause, /over 32 MiB/);
  assert.equal((await doctor('--header', 'A: b', '--', 'cat')).code, 2);
});

test('no tool is called unless it is named, and no secret is shown', async (t) => {
  const calls = join(scratch(t), 'calls');
  const server = ['--env', `CALLS=${calls}`, '--env', `API_KEY=${SECRET}`, '--', ...QUIRKY];
  assert.deepEqual([(await doctor(...server)).code, existsSync(calls)], [0, false]);
  assert.match((await doctor('--call', 'other', ...server)).error, /lists no tool `other`. It has: greet, on_page_two/);
  const { stdout } = await run([PROGRAM, 'doctor', '--masked', '--call', 'greet={"name":"Ada"}', ...server]);
  assert.match(stdout, /Hello, Ada! MASKED-\d+/);
  assert.equal(readFileSync(calls, 'utf8'), 'greet\n');
});

test('no process outlives the doctor', async () => {
  const { stdout } = await run([PROGRAM, 'doctor', '--masked', '--env', 'QUIRK=lingers', '--', ...QUIRKY]);
  assert.equal(pidsIn(stdout).length, 4);
  await until(() => !pidsIn(stdout).some(isRunning));
});

test('credentials reach their URL, and follow no redirect to another origin', async (t) => {
  const url = await listen((end) => t.after(end), QUIRKY, { API_KEY: SECRET });
  const header = ['--header', `Authorization: Bearer ${SECRET}`];
  assert.deepEqual([(await doctor(url)).code, (await doctor(...header, url)).code], [3, 0]);

  assert.equal((await doctor(...header, '--header', 'Content-Type: application/json', url)).code, 0);

  const seen = [];
  const start = async (handler) => {
    const server = createServer(handler).listen(0, '127.0.0.1');
    t.after(() => server.close());
    await once(server, 'listening');
    return `http://127.0.0.1:${server.address().port}`;
  };
  const other = await start((request, response) => response.end(String(seen.push(request.headers))));
  const moved = await start((_, response) => response.writeHead(307, { Location: other }).end());
  const { code, stdout } = await doctor(...header, '--header', `X-Key: ${SECRET}`, moved);
  assert.deepEqual([code, seen, stdout.includes(SECRET)], [1, [], false]);
});

test('the raw server lab can be done in Python', async () => {
  const lesson = readFileSync('lessons/11-raw-server/lesson.toml', 'utf8');
  const tasks = [...lesson.matchAll(/\[\[task\]\]\nid = "(.+)"/g)].map(([, id]) => id);
  assert.equal(tasks.length, 10);
  const grade = (task) => run([PROGRAM, 'grade', `raw-server/${task}`, '--', PYTHON, 'tests/peers/raw_server.py']);
  for (const { code, stdout } of await Promise.all(tasks.map(grade))) assert.equal(code, 0, stdout);
});

test('grade fails a wrong process, and says when it cannot judge', async () => {
  const grade = (task, ...server) => run([PROGRAM, 'grade', task, ...server]);
  const chatty = await grade('raw-server/notifications', '--', process.execPath, 'lessons/11-raw-server/step-2.mjs');
  assert.equal(chatty.code, 1);
  assert.match(chatty.stdout, /✕ A cancellation gets no reply/);
  const ofApi = await grade('wrap-an-api/pages', '--', ...QUIRKY);
  assert.deepEqual([ofApi.code, /pretend API/.test(ofApi.stderr)], [2, true]);
  assert.match((await grade('raw-server/echo', '--', 'no-such-program')).stderr, /no such program/);
});

test('a secret that is written in two parts is masked too', async () => {
  const script = 'printf "using ${API_KEY%????}" >&2; sleep 0.4; echo "${API_KEY#??????????????}" >&2';
  const { stdout } = await run([PROGRAM, 'doctor', '--masked', '--env', `API_KEY=${SECRET}`, '--', 'sh', '-c', script]);
  assert.match(stdout, /stderr using MASKED-\d+$/m);
});
