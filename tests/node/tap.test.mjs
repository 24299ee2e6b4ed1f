import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { QUIRKY, SECRET, isRunning, listen, official, pidsIn, startPrinting, until } from './outside.mjs';
import { PROGRAM, run, scratch } from './support.mjs';

const logIn = (t) => join(scratch(t), 'tap.log');
const verdictOn = async (log) => JSON.parse((await run([PROGRAM, 'doctor', '--json', log])).stdout);

async function converse(transport, tool, args) {
  const client = new Client({ name: 'host', version: '1' });
  await client.connect(transport);
  await client.listTools();
  const results = await Promise.all([1, 2, 3].map(() => client.callTool({ name: tool, arguments: args })));
  await client.close();
  return results[0].content[0].text;
}

test('bytes and the exit code pass unchanged, even when the log cannot be written', async (t) => {
  const input = randomBytes(3_000_000);
  for (const log of [logIn(t), join(logIn(t), '..'), '/dev/full']) {
    const command = [PROGRAM, 'tap', '--log', log, '--', 'sh', '-c', 'cat; printf oops >&2; exit 7'];
    const { code, stdout, stderr } = await run(command, { input, encoding: 'buffer' });
    assert.deepEqual([code, stdout.equals(input), String(stderr).includes('oops')], [7, true, true]);
  }
});

test('a signal reaches the server, and one that ends it ends the tap', async (t) => {
  const script = "process.on('SIGHUP', () => console.log('heard')); console.log('ready'); setInterval(() => {}, 1000)";
  const tap = spawn(PROGRAM, ['tap', '--log', logIn(t), '--', process.execPath, '-e', script]);
  await once(tap.stdout, 'data');
  tap.kill('SIGHUP');
  assert.equal(String(await once(tap.stdout, 'data')), 'heard\n');
  tap.kill('SIGTERM');
  assert.deepEqual(await once(tap, 'exit'), [null, 'SIGTERM']);
});

test('no process outlives a tap that is killed', async (t) => {
  const tap = spawn(PROGRAM, ['tap', '--log', logIn(t), '--env', 'QUIRK=lingers', '--', ...QUIRKY]);
  let said = '';
  tap.stderr.on('data', (text) => (said += text));
  await until(() => pidsIn(said).length === 2);
  assert.ok(pidsIn(said).every(isRunning));
  tap.kill('SIGKILL');
  await until(() => !pidsIn(said).some(isRunning));
});

test('the log is private and masked, and the doctor reads it', async (t) => {
  const log = logIn(t);
  writeFileSync(log, '', { mode: 0o644 });
  const through = (...env) =>
    new StdioClientTransport({
      command: PROGRAM,
      args: ['tap', '--log', log, ...env, '--', ...QUIRKY],
      stderr: 'ignore',
    });
  const text = await converse(through('--env', `API_KEY=${SECRET}`), 'greet', { name: 'Ada' });
  assert.equal(text, `Hello, Ada! ${SECRET}`);
  assert.equal(statSync(log).mode & 0o777, 0o600);
  assert.match(readFileSync(log, 'utf8'), /Hello, Ada! MASKED/);
  assert.equal((await verdictOn(log)).verdict, 'healthy');
  await converse(through('--env', 'QUIRK=banner'), 'greet', { name: 'Ada' });
  assert.match((await verdictOn(log)).faults[0].cause, /`Ready`/);
});

test('a full log is moved aside', async (t) => {
  const log = logIn(t);
  writeFileSync(log, 'x'.repeat(16 * 2 ** 20));
  await run([PROGRAM, 'tap', '--log', log, '--', 'cat'], { input: 'one more line\n' });
  assert.deepEqual([statSync(`${log}.1`).size, statSync(log).size < 1000], [16 * 2 ** 20, true]);
});

test('on HTTP it passes sessions and streams, and refuses a foreign page', async (t) => {
  const [log, after] = [logIn(t), (end) => t.after(end)];
  const url = await listen(after, [official('everything'), 'streamableHttp']);
  const header = ['--header', `X-Tenant-Pass: ${SECRET}`];
  const { child, address } = await startPrinting(after, ['tap', '--log', log, ...header, '--http', '0', url]);
  const text = await converse(new StreamableHTTPClientTransport(new URL(address)), 'echo', { message: 'through' });
  assert.equal(text, 'Echo: through');
  for (const headers of [{ Origin: 'https://foreign.example' }, { Host: 'foreign.example' }]) {
    const [response] = await once(request(address, { method: 'POST', headers }).end(), 'response');
    assert.equal(response.resume().statusCode, 403);
  }
  child.kill();
  await once(child, 'exit');
  const { verdict, faults } = await verdictOn(log);
  assert.deepEqual([verdict, faults, readFileSync(log, 'utf8').includes(SECRET)], ['healthy', [], false]);
});

test('the host sees the output end while the server runs on', async (t) => {
  const tap = spawn(PROGRAM, ['tap', '--log', logIn(t), '--', 'sh', '-c', 'exec >&-; read _; exit 4']);
  await once(tap.stdout.resume(), 'end');
  tap.stdin.end('\n');
  assert.deepEqual(await once(tap, 'exit'), [4, null]);
});
