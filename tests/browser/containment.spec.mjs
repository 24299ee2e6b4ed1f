// Learner code is contained, and what it says stays text.
import { once } from 'node:events';
import http from 'node:http';
import { answering, expect, GREETER, test } from './support.mjs';

test.beforeEach(({ bench }) => bench.open());

// Firefox reports each attempt that it blocks as an error.
const noisyTest = test.extend({ expectsErrors: true });

noisyTest('learner code reaches no network, no storage and no DOM @main', async ({ page, bench }) => {
  const heard = [];
  const server = http.createServer(
    (request, response) => (
      heard.push(request.url),
      response.writeHead(200, { 'Access-Control-Allow-Origin': '*' }).end()
    ),
  );
  server.on('upgrade', (request, socket) => (heard.push(request.url), socket.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/`;
  await page.evaluate((address) => fetch(`${address}from-the-page`), url);
  await bench.write(`${answering('await probe()')}
    const real = Function('return this')();
    const settled = (target) => new Promise((yes, no) => Object.assign(target, { onload: yes, onopen: yes, onsuccess: yes, onmessage: yes, onerror: no }));
    const attempts = {
      fetch: () => fetch('${url}'),
      realFetch: () => real.fetch('${url}'),
      xhr() { const xhr = new real.XMLHttpRequest(); xhr.open('GET', '${url}'); xhr.send(); return settled(xhr); },
      socket: () => settled(new real.WebSocket('${url.replace('http', 'ws')}')),
      events: () => settled(new real.EventSource('${url}')),
      script: () => real.importScripts('${url}'),
      module: () => Function('return import("${url}")')(),
      worker: () => settled(new real.Worker('data:text/javascript,fetch("${url}").then(() => postMessage([]), () => postMessage(null))')).then(({ data }) => data.length),
      database: () => settled(real.indexedDB.open('a')),
      cache: () => real.caches.open('a'),
      files: () => real.navigator.storage.getDirectory(),
      storage: () => real.localStorage.length,
      dom: () => real.document.title,
    };
    async function probe() {
      const reached = [];
      for (const [name, attempt] of Object.entries(attempts)) await Promise.resolve().then(attempt).then(() => reached.push(name), () => {});
      return 'reached [' + reached + '] of ' + Object.keys(attempts).length;
    }`);
  await expect(bench.rows.last()).toContainText('reached [] of 13');
  server.close();
  expect(heard).toEqual(['/from-the-page']);
});

for (const [name, expression, message] of [
  ['an endless loop', '(() => { for (;;); })()', 'a loop that never ends'],
  ['an endless chain of promises', 'await (async () => { for (;;) await 1; })()', 'a loop that never ends'],
  ['a flood of console output', "(() => { for (;;) console.error('x'); })()", 'more than 2000 messages'],
  [
    'a flood of messages',
    'await (async () => { for (;;) await server.server.sendToolListChanged(); })()',
    'more than 2000 messages',
  ],
  ['a huge result', "'x'.repeat(2e7)", 'at most 16 MiB'],
]) {
  test(`${name} is stopped with a message`, async ({ page, bench }) => {
    await bench.write(answering(expression));
    await expect(page.getByRole('region', { name: 'Bench' })).toContainText(message);
    await bench.write(answering("'recovered'"));
    await expect(bench.rows.last()).toContainText('recovered');
  });
}

test('markup in a name, a description, a result or a log stays text', async ({ page, bench }) => {
  const markup = '"><img class=planted src=x onerror=window.isHit=1>`<i class=planted>';
  const quoted = JSON.stringify(markup);
  const extra = `server.registerTool(${quoted}, { description: ${quoted}, inputSchema: { [${quoted}]: z.enum([${quoted}]) } }, () => { throw new Error(${quoted}); });`;
  await bench.write(
    answering(`(console.log(${quoted}), ${quoted})`).replace('return server;', () => `${extra} return server;`),
  );
  await expect(bench.rows.last()).toContainText(markup);
  await page.getByLabel('Method').selectOption(`tools/call ${markup}`);
  for (const button of ['Send', 'Sequence', 'Compare with the real SDK']) await bench.press(button);
  await expect(page.getByRole('dialog')).toContainText('Differences: 0');
  await expect(page.locator('.planted')).toHaveCount(0);
  await bench.press('Close');
  await page.getByRole('link', { name: 'Log doctor' }).click();
  await page
    .getByRole('textbox', { name: 'Log' })
    .fill(`--> {"jsonrpc":"2.0","id":1,"method":${quoted},${quoted}:1}\n<-- ${markup}`);
  await expect(page.locator('[data-fault]').first()).toContainText('<img');
  await expect(page.locator('.planted')).toHaveCount(0);
  expect(await page.evaluate(() => window.isHit)).toBeUndefined();
});

test('the wire keeps a bounded number of rows', async ({ page, bench }) => {
  await bench.press('stdio');
  await bench.write(`${GREETER}for (let line = 0; line < 900; line++) console.log('line', line);`);
  await expect.poll(() => page.locator('.rows > div').evaluate((all) => all.offsetHeight / 32)).toBe(500);
  await expect(bench.rows.last()).toContainText('Hello, Ada!');
});

test('a response keeps the cookies that a browser would strip @main', async ({ bench }) => {
  const made = "Response.json(1, { headers: { 'Set-Cookie': 'a=1' } })";
  const added = "((response) => (response.headers.append('Set-Cookie', 'b=2'), response.clone()))(new Response())";
  await bench.write(answering(`[${made}, ${added}].map(({ headers }) => headers.get('set-cookie')).join(' and ')`));
  await expect(bench.rows.last()).toContainText('a=1 and b=2');
});
