// From lesson to real work: drafts, share links and export.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { freePort, run, untilListening } from '../node/support.mjs';
import { answering, benchOf, expect, test } from './support.mjs';

const drafts = (page) => page.getByRole('group', { name: 'Drafts' }).getByRole('button');

test('drafts come from starters, files and lessons, and are kept by name', async ({ page, bench }) => {
  await bench.open();
  await bench.write(answering("'from the lesson'"));
  await bench.press('Open in playground');
  await expect(drafts(page)).toHaveText(['why-use-an-sdk server.ts']);
  await expect(bench.rows.last()).toContainText('from the lesson');
  for (const [starter, server] of [
    ['SDK v1', 'as SDK v1'],
    ['No SDK', 'raw server'],
  ]) {
    await bench.press(starter);
    await expect(page.locator('.answering')).toContainText(server);
    await expect(bench.rows.last()).toContainText('Hello, Ada!');
  }
  const buffer = Buffer.from(`\ufeff${answering("'from a file'").replaceAll('\n', '\r\n')}`, 'utf16le');
  await page.getByLabel('Open a file').setInputFiles({ name: 'dropped.ts', mimeType: 'text/plain', buffer });
  await expect(bench.rows.last()).toContainText('from a file');
  await page.getByLabel('Name of this draft').fill('mine');
  await page.keyboard.press('Enter');
  await page.reload();
  await expect(bench.rows.last()).toContainText('from a file');
  await bench.press('Delete');
  await bench.press('Undo');
  await expect(drafts(page)).toHaveText(['mine', 'raw.mjs', 'v1.ts', 'why-use-an-sdk server.ts']);
});

test('a share link carries code and requests, and overwrites nothing @main', async ({
  page,
  browser,
  baseURL,
  bench,
}) => {
  await bench.open('/playground/');
  await bench.write(answering("'<b class=planted>shared ' + name"));
  await page.getByRole('form', { name: 'Request' }).getByLabel('name').fill('Grace');
  await bench.press('Send');
  await expect(bench.rows.last()).toContainText('shared Grace');
  await bench.press('Share');
  const link = await page.getByLabel('Share link').inputValue();

  const other = await (await browser.newContext({ baseURL, serviceWorkers: 'block' })).newPage();
  const visitor = benchOf(other);
  await visitor.open('/playground/');
  await visitor.write(answering("'my own work'"));
  await other.goto(link.slice(0, -9));
  await expect(visitor.notices).toContainText('cut off');
  await other.goto('about:blank');
  await other.goto(link);
  await expect(visitor.rows.last()).toContainText('<b class=planted>shared Grace');
  await visitor.press('v2.ts');
  await expect(visitor.rows.last()).toContainText('my own work');
});

test('an exported project installs, and each way that its README gives works', async ({ page, bench }, info) => {
  await bench.open('/playground/');
  await bench.write(readFileSync('lessons/05-why-use-an-sdk/sdk.ts', 'utf8'));
  await page.getByLabel('Method').selectOption('tools/call deploy');
  await page.getByLabel('target').fill('staging');
  await bench.press('Send');
  await page.getByLabel('sure').selectOption('true');
  await bench.press('Accept');
  const [download] = await Promise.all([page.waitForEvent('download'), bench.press('Export project')]);
  await run(['unzip', '-q', await download.path(), '-d', info.outputPath()]);
  const cwd = join(info.outputPath(), 'v2');
  expect((await run(['npm', 'install', '--no-audit', '--prefer-offline'], { cwd })).code).toBe(0);
  expect(await run(['npm', 'test'], { cwd })).toMatchObject({ code: 0, stdout: expect.stringMatching(/pass 3/) });

  const [, config] = /```json\n([^]*?)```/.exec(readFileSync(join(cwd, 'README.md'), 'utf8'));
  const client = new Client({ name: 'host', version: '1' });
  await client.connect(
    new StdioClientTransport({ ...JSON.parse(config.replaceAll('/path/to/v2', cwd)).mcpServers.v2, cwd: '/' }),
  );
  expect((await client.listTools()).tools).not.toEqual([]);
  await client.close();

  const port = await freePort();
  const server = spawn('npm', ['run', 'http'], { cwd, env: { ...process.env, PORT: String(port) }, detached: true });
  try {
    await untilListening(port, server);
    const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
    const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params });
    const from = async (origin) =>
      (await fetch(`http://127.0.0.1:${port}/mcp`, { method: 'POST', headers: { ...headers, origin }, body })).status;
    expect([await from(`http://localhost:${port}`), await from('https://other.example')]).toEqual([200, 403]);
  } finally {
    process.kill(-server.pid);
  }
});

test('a draft that becomes a client meets the v2 starter, and can become a server again', async ({ page, bench }) => {
  await bench.open('/playground/');
  await bench.write(`import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
    async function main() {
      const client = new Client({ name: 'mine', version: '1' });
      await client.connect(new StreamableHTTPClientTransport(new URL('http://localhost:3000/mcp')));
      console.log((await client.callTool({ name: 'greet', arguments: { name: 'Grace' } })).content[0].text);
      await client.close();
    }
    main().catch(console.error);`);
  await expect(page.getByRole('group', { name: 'Console' }).first()).toContainText('Hello, Grace!');
  await expect(bench.rows.first()).toContainText('initialize');
  await expect(page.getByRole('textbox', { name: 'Client code' })).toBeVisible();
  await bench.write(answering("'a server again'"));
  await expect(bench.rows.last()).toContainText('a server again');
});
