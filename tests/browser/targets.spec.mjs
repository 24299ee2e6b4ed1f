// Servers that do not run on the engine, and the switches that change what stands in front of one.
import { answering, expect, GREETER, test } from './support.mjs';

const RAW = `import { createInterface } from 'node:readline';
createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method } = JSON.parse(line);
  if (id === undefined) return;
  const result = { resultType: 'complete', tools: [] };
  const outcome = method === 'tools/list' ? { result } : { error: { code: -32601, message: 'No such method' } };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...outcome }));
});`;

const layersOf = (page) => page.getByRole('region', { name: 'Layers' });

test("a raw server's layers are inferred, and say so", async ({ page, bench }) => {
  await bench.open();
  await expect(layersOf(page)).toHaveAttribute('data-inferred', 'false');
  await bench.write(RAW);
  await expect(bench.layer('jsonrpc')).toHaveAttribute('data-state', 'stopped');
  await expect(bench.layer('transport')).toHaveAttribute('data-state', 'passed');
  await expect(layersOf(page)).toContainText('inferred from the wire');
});

test('a file that the engine does not model runs on the official SDK, and the page says why', async ({
  page,
  bench,
}) => {
  await bench.open();
  await bench.write(
    answering("'From the official SDK'").replace(
      'return server',
      'server.server.fallbackRequestHandler = async () => ({});\n$&',
    ),
  );
  await expect(page.locator('.answering')).toContainText(/official SDK v2.*fallbackRequestHandler/);
  await expect(bench.wire).toContainText('From the official SDK');
  await expect(layersOf(page)).toHaveAttribute('data-inferred', 'true');
  await bench.write(GREETER);
  await expect(page.locator('.answering')).toContainText('Engine');
});

test('the token, replica and clock switches change what a request meets', async ({ page, bench }) => {
  await bench.open('/playground/');
  const lastRow = bench.rows.last();
  const token = page.getByRole('combobox', { name: "The client's token" });
  await bench.press('Token gate');
  await expect(lastRow).toContainText('401');
  await token.selectOption('wrong-audience');
  await expect(lastRow).toContainText('Hello, Ada!');
  await bench.press('Audience');
  await expect(lastRow).toContainText('401');
  await token.selectOption('unscoped');
  await expect(lastRow).toContainText('403');
  await token.selectOption('valid');
  await bench.press('Replicas');
  await expect(lastRow).toContainText(/Replica 2.*Hello, Ada!/);
  await bench.press('Clock +10 min');
  await expect(bench.notices).toContainText('10 minutes ahead');
});
