// The bench on a server outside.
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import AxeBuilder from '@axe-core/playwright';
import { PYTHON, QUIRKY, SECRET, inspect, listen } from '../node/outside.mjs';
import { PROGRAM, run } from '../node/support.mjs';
import { expect, test as base } from './support.mjs';

const test = base.extend({
  /** A folder with a copy of the quirky server, and a way to run `inspect` there. */
  project: async ({ page }, use, info) => {
    const folder = info.outputPath('project');
    const endings = [];
    const cleanUp = (end) => endings.push(end);
    mkdirSync(folder, { recursive: true });
    cpSync(QUIRKY[1], join(folder, 'server.mjs'));
    const read = (name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8') : '');
    await use({
      folder,
      cleanUp,
      read,
      edit: (name, from, to) => writeFileSync(join(folder, name), read(name).replace(from, to)),
      async open(...args) {
        const started = await inspect(cleanUp, args, { cwd: folder });
        await page.goto(started.address);
        await page.locator('[data-ready]').waitFor();
        return started;
      },
    });
    endings.forEach((end) => end());
  },
});

const OWN = ['--env', 'CALLS=calls.txt', '--', process.execPath, 'server.mjs'];

async function greetAda(page, bench) {
  await page.getByRole('textbox', { name: /^name/ }).fill('Ada');
  await bench.press('Send');
  await expect(bench.rows.last()).toContainText('Hello, Ada!');
}

test('an edit restarts the server, and a call is replayed only once that is switched on @main', async ({
  page,
  bench,
  project,
}) => {
  await project.open(...OWN);
  await expect(bench.wire).toContainText('on_page_two');
  expect([page.url().includes('secret'), project.read('calls.txt')]).toEqual([false, '']);
  await greetAda(page, bench);
  await expect(page.getByRole('group', { name: 'Console' }).first()).toContainText('pid');

  project.edit('server.mjs', 'on_page_two', 'renamed');
  await expect(bench.wire).toContainText('renamed');
  expect(project.read('calls.txt')).toBe('greet\n');

  await page.getByLabel('Replay the last call').check();
  project.edit('server.mjs', "'Hello'", "'Howdy'");
  await expect(bench.rows.filter({ hasText: 'Howdy, Ada!' })).toContainText('changed');
  expect(project.read('calls.txt')).toBe('greet\ngreet\n');

  await page.reload();
  await expect(bench.wire).toContainText('renamed');
  await expect(page.getByLabel('Replay the last call')).not.toBeChecked();
  expect(project.read('calls.txt')).toBe('greet\ngreet\n');
});

test('a fault shows beside the traffic, and a crash says why until it is mended', async ({ page, bench, project }) => {
  const { child } = await project.open('--env', 'QUIRK=banner', ...OWN);
  await expect(page.getByRole('group', { name: 'Findings' })).toContainText('not a message (Ready)');
  expect((await new AxeBuilder({ page }).exclude('iframe').analyze()).violations).toEqual([]);
  project.edit('server.mjs', 'const GREETING', 'oops(); const GREETING');
  await expect(bench.problem).toContainText('ReferenceError: oops is not defined');
  project.edit('server.mjs', 'oops();', '');
  await expect(bench.problem).toBeHidden();
  await greetAda(page, bench);
  child.kill();
  await expect(page.getByRole('alert').first()).toContainText('No inspect is connected');
});

test('a URL gets its header, which the wire shows masked', async ({ page, bench, project }) => {
  const url = await listen(project.cleanUp, QUIRKY, { API_KEY: SECRET });
  await project.open('--header', `Authorization: Bearer ${SECRET}`, url);
  await greetAda(page, bench);
  await bench.press('Raw');
  await expect(page.locator('.compose textarea')).toHaveValue(/Host: 127\.0\.0\.1.*Authorization: Bearer MASKED/s);
  expect(await page.content()).not.toContain(SECRET);
});

test('the host asks before it calls a real tool, even one that says that it only reads', async ({
  page,
  bench,
  project,
}) => {
  await project.open(...OWN);
  await expect(bench.wire).toContainText('on_page_two');
  await page.locator('.request-slot').getByRole('button', { name: 'Chat' }).click();
  await page.locator('.chat-slot').getByRole('textbox').fill('Greet someone named "Ada"');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('button', { name: 'Allow' })).toBeVisible();
  expect(project.read('calls.txt')).toBe('');
  await bench.press('Allow');
  await expect(bench.wire).toContainText('Hello, Ada!');
});

test('a lesson judges the process that inspect was started on', async ({ page, bench, project }) => {
  cpSync('tests/peers/raw_server.py', join(project.folder, 'server.py'));
  project.edit('server.py', '"adder"', '"other"');
  const { address } = await project.open('--', PYTHON, 'server.py');
  await bench.open(new URL('/lessons/raw-server/', address).href);
  const card = page.locator('[data-task=discover]');
  await card.getByRole('button', { name: 'Judge my own server' }).click();
  await expect(card.locator('.evidence')).toContainText('adder');
  project.edit('server.py', '"other"', '"adder"');
  await expect(card).toContainText('Every check passes');
});

test('the log of a tap is followed as it grows', async ({ bench, project }) => {
  const log = join(project.folder, 'tap.log');
  const params = { name: 'greet', arguments: { name: 'Grace' } };
  const input = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })}\n`;
  writeFileSync(log, '');
  await project.open('tap.log');
  await run([PROGRAM, 'tap', '--log', log, '--', ...QUIRKY], { input });
  await expect(bench.rows).toContainText(['Hello, Grace!']);
});

test('neither the playground nor its sandbox reaches the server', async ({ bench, project }) => {
  const { address } = await project.open(...OWN);
  const relay = `ws://${new URL(address).host}/relay?${new URL(address).hash.slice(1)}`;
  await bench.open(new URL('/playground/', address).href);
  await expect(bench.wire).toContainText('Hello, Ada!');
  await bench.write(`const socket = new WebSocket('${relay}');
    await new Promise((done, fail) => { socket.onopen = done; socket.onerror = () => fail(new Error('refused')); });
    throw new Error('reached');`);
  await expect(bench.problem).toContainText(/refused|WebSocket|insecure/);
  expect(project.read('calls.txt')).toBe('');
});
