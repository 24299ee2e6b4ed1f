// Who may reach the relay of `inspect`, and what they can have it do.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request } from 'node:http';
import { test } from 'node:test';
import { QUIRKY, SECRET, inspect, isRunning, listen, pidsIn, until } from './outside.mjs';

const relayOf = (address, secret = new URL(address).hash.slice(1)) => new URL(`/relay?${secret}`, address);

async function statusOf(url, headers) {
  const upgrade = { Connection: 'Upgrade', Upgrade: 'websocket', 'Sec-WebSocket-Version': 13 };
  const sent = request(url, {
    headers: { ...upgrade, 'Sec-WebSocket-Key': 'AAAAAAAAAAAAAAAAAAAAAA==', ...headers },
  }).end();
  const [response] = await Promise.race([once(sent, 'response'), once(sent, 'upgrade')]);
  response.socket.destroy();
  return response.statusCode;
}

async function connect(address) {
  const socket = new WebSocket(relayOf(address), { headers: { Origin: new URL(address).origin } });
  const page = { heard: '', order: (order) => socket.send(JSON.stringify(order)), close: () => socket.close() };
  socket.addEventListener('message', ({ data }) => (page.heard += data));
  await once(socket, 'open');
  page.order({ Start: { run: 1, is_recorded: true } });
  return page;
}

test('only its own page, with the secret of this run, gets through', async (t) => {
  const start = () => inspect((end) => t.after(end), ['--', ...QUIRKY]);
  const [{ address }, earlier] = [await start(), await start()];
  const own = { Origin: new URL(address).origin };
  assert.equal(new URL(address).hostname, '127.0.0.1');
  assert.equal(await statusOf(relayOf(address), own), 101);
  assert.equal(await statusOf(relayOf(address, ''), own), 403);
  assert.equal(await statusOf(relayOf(address, new URL(earlier.address).hash.slice(1)), own), 403);
  const rebound = { Host: 'foreign.example', Origin: 'http://foreign.example' };
  for (const headers of [{}, { Origin: 'null' }, { Origin: new URL(earlier.address).origin }, rebound]) {
    assert.equal(await statusOf(relayOf(address), headers), 403);
  }
  assert.equal(await statusOf(address, { Host: 'foreign.example' }), 403);
});

test('a page can choose no other address, and never sees a credential', async (t) => {
  const after = (end) => t.after(end);
  const url = await listen(after, QUIRKY, { API_KEY: SECRET });
  const page = await connect((await inspect(after, ['--header', `Authorization: Bearer ${SECRET}`, url])).address);
  await until(() => page.heard.includes('About'));
  const masked = ['Authorization', /Bearer MASKED-\d+/.exec(page.heard)[0]];
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'greet' } });
  const sent = [
    ['/admin', [masked]],
    ['/mcp', [masked, ['Host', 'other.example']]],
    ['/mcp', [masked]],
  ];
  sent.forEach(([path, headers], fetch) =>
    page.order({ Fetch: { run: 1, fetch, request: { method: 'POST', path, headers, body } } }),
  );
  await until(() => page.heard.match(/FetchEnded/g)?.length === 3);
  assert.equal(page.heard.match(/"Ended":"The request was not sent/g).length, 2);
  assert.match(page.heard, /Hello, undefined! MASKED/);
  assert.ok(!page.heard.includes(SECRET));
  page.close();
});

test('no process outlives its page, or inspect', async (t) => {
  for (const ending of ['page', 'SIGINT', 'SIGKILL']) {
    const { child, address } = await inspect((end) => t.after(end), ['--env', 'QUIRK=lingers', '--', ...QUIRKY]);
    const page = await connect(address);
    await until(() => pidsIn(page.heard).length === 2);
    assert.ok(pidsIn(page.heard).every(isRunning));
    if (ending === 'page') page.close();
    else child.kill(ending);
    await until(() => !pidsIn(page.heard).some(isRunning));
  }
});
