// Python in the page.
import { once } from 'node:events';
import http from 'node:http';
import { expect, PYTHON_GREETER, answeringInPython, test } from './support.mjs';

test('the switch is remembered, each language keeps its drafts, and a task is judged @main', async ({
  page,
  bench,
}) => {
  const asked = [];
  page.on('request', (request) => asked.push(request.url()));
  await bench.open('/lessons/first-request/');
  await bench.editor.press('ControlOrMeta+End');
  await page.keyboard.insertText('// mine');
  expect(asked.filter((url) => /assets\/.*python/.test(url))).toEqual([]);

  await page.getByRole('link', { name: 'Python', exact: true }).click();
  await expect(bench.editor).toContainText('MCPServer');
  await expect(bench.editor).not.toContainText('// mine');
  await expect(bench.rows.locator('.verdict.success').first()).toBeVisible({ timeout: 60_000 });
  const task = page.locator('[data-task]').first();
  await task.getByRole('button', { name: 'Solution' }).click();
  await task.getByRole('button', { name: 'Put it in the editor' }).click();
  await expect(task).toHaveAttribute('data-state', 'done', { timeout: 60_000 });

  await page.locator('a.next').click();
  await expect(page).toHaveURL(/wrap-an-api-python\/$/);
  await page.goto('/lessons/json-rpc/');
  await expect(page.getByText('This lesson is in TypeScript')).toBeVisible();
  await page.evaluate(() => location.assign('/lessons/first-request/'));
  await expect(page).toHaveURL(/first-request-python\/$/);
  await page.locator('[data-ready]').waitFor({ state: 'attached' });
  await page.getByRole('link', { name: 'TypeScript', exact: true }).click();
  await page.getByRole('button', { name: 'server.ts', exact: true }).click();
  await expect(bench.editor).toContainText('// mine');
});

test('a draft is marked at its fault, indented, stopped in a loop, contained and shared', async ({ page, bench }) => {
  await bench.open('/playground/');
  await bench.press('Python');
  await expect(bench.rows.last()).toContainText('Hello, Ada!');

  await bench.write(answeringInPython('1 / 0'));
  await expect(bench.problem).toContainText(/line 9: ZeroDivisionError/);
  await bench.write(PYTHON_GREETER.replace('mcp.server import MCPServer', 'fastmcp import FastMCP'));
  await expect(bench.problem).toContainText(/line 1: No module named 'fastmcp'.*MCPServer/);
  await bench.write(`import jsonschema, unittest.mock, xmlrpc.client\n${answeringInPython("'Imported'")}`);
  await expect(bench.rows.last()).toContainText('Imported');
  await bench.write(`import mcp\nimport mailbox\nwhile True: pass\n`);
  await expect(bench.problem).toContainText('a loop that never ends');

  const heard = [];
  const listener = http.createServer((request, response) => (heard.push(request.url), response.end()));
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${listener.address().port}/`;
  const attempts = [
    `{ const xhr = new XMLHttpRequest(); xhr.open('GET', '${url}', false); xhr.send(); }`,
    `importScripts('${url}')`,
    'localStorage.length',
    "indexedDB.open('a')",
    'document.title',
  ];
  const probe = `return [${attempts.map((it) => `() => ${it}`)}].filter((it) => { try { it(); return true; } catch {} }).length`;
  // `import js` is refused, so this goes round that, by an object that Pyodide makes.
  await bench.write(
    answeringInPython(`f"reached {to_js([]).constructor.constructor(PROBE)()}"`).replace(
      'mcp = ',
      () => `from pyodide.ffi import to_js\nPROBE = ${JSON.stringify(probe)}\nmcp = `,
    ),
  );
  await expect(bench.rows.last()).toContainText('reached 0');
  listener.close();
  expect(heard).toEqual([]);

  await bench.write(PYTHON_GREETER.replace(/\nif __name__[^]*/, ''));
  await page.keyboard.type('def later():\nreturn 1');
  await expect(page.locator('.cm-line').last()).toHaveText('    return 1', { useInnerText: true });
  await expect(page.locator('.cm-line .tok-keyword').last()).toHaveText('return');

  await bench.write(answeringInPython('"shared"'));
  await expect(bench.rows.last()).toContainText('shared');
  await bench.press('Share');
  await page.evaluate((link) => location.assign(link), await page.getByLabel('Share link').inputValue());
  await expect(page.getByLabel('Name of this draft')).toHaveValue('server.py (shared)');
  await expect(bench.rows.last()).toContainText('shared');
});

test.describe(() => {
  test.use({ serviceWorkers: 'allow' });

  test('Python works offline after its first use', async ({ page, bench, context }) => {
    const isKept = (name) =>
      page.evaluate(async (ending) => {
        const lists = await Promise.all((await caches.keys()).map(async (key) => (await caches.open(key)).keys()));
        return lists.flat().some(({ url }) => url.endsWith(ending));
      }, name);
    await bench.open('/lessons/first-request-python/');
    await expect.poll(() => isKept('python.wasm'), { timeout: 60_000 }).toBe(true);
    await expect.poll(() => isKept('python-packages.zip')).toBe(true);
    await context.setOffline(true);
    await bench.open('/lessons/why-use-an-sdk-python/');
    await expect(bench.rows.last()).toContainText('Hello, Ada!');
  });
});
