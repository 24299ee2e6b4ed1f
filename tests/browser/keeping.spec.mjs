// Nothing is lost.
import { readFileSync } from 'node:fs';
import { answering, benchOf, expect, GREETER, LESSON, test } from './support.mjs';

const DRAFT = 'mcp-workbook/draft/why-use-an-sdk/server.ts';
const stored = (page) => page.evaluate(() => ({ ...localStorage }));
async function seed(page, value) {
  await page.goto('/service-worker.js');
  await page.evaluate(
    ([key, text]) => localStorage.setItem(key, text),
    [DRAFT, typeof value === 'string' ? value : JSON.stringify(value)],
  );
}

test('a reload in mid-keystroke keeps the keystroke', async ({ page, bench }) => {
  await bench.open();
  await bench.editor.press('ControlOrMeta+End');
  await page.keyboard.type('// half a thou');
  await page.reload();
  await expect.poll(async () => JSON.parse((await stored(page))[DRAFT]).text).toBe(`${GREETER}// half a thou`);
});

test('two tabs both keep their work', async ({ page, context, bench }) => {
  const other = benchOf(await context.newPage());
  await Promise.all([bench.open(), other.open()]);
  await bench.write(answering("'first tab'"));
  await expect(other.rows.last()).toContainText('first tab');
  await other.press('raw.mjs');
  await other.write('// second tab');
  await page.locator('[data-question=who-name]').getByRole('button', { name: 'The SDK' }).click();
  await expect(page.locator('.top .meter')).toContainText('1 of');
  expect(Object.values(await stored(page)).join()).toMatch(/(?=.*first tab)(?=.*second tab)(?=.*The SDK)/);
});

for (const [name, sabotage] of [
  [
    'full',
    () =>
      (Storage.prototype.setItem = () => {
        throw new DOMException('Full', 'QuotaExceededError');
      }),
  ],
  [
    'denied',
    () =>
      Object.defineProperty(window, 'localStorage', {
        get() {
          throw new DOMException('No', 'SecurityError');
        },
      }),
  ],
]) {
  test(`with storage ${name}, the page says so, keeps working and exports`, async ({ page, bench }) => {
    await page.addInitScript(sabotage);
    await bench.open();
    await bench.write(answering("'unsaved'"));
    await expect(bench.rows.last()).toContainText('unsaved');
    await expect(bench.notices).toContainText('storage is full or switched off');
    const [download] = await Promise.all([page.waitForEvent('download'), bench.press('Export progress')]);
    expect(readFileSync(await download.path(), 'utf8')).toContain('unsaved');
  });
}

test('damaged data is set aside, and newer data is never overwritten', async ({ page, bench }) => {
  for (const [value, words] of [
    ['{"v":1,"text":"prec', 'damaged'],
    ['{"v":99,"body":"precious"}', 'newer version'],
  ]) {
    await seed(page, value);
    await bench.open();
    await expect(bench.notices).toContainText(words);
    await bench.write(answering("'later'"));
    await expect(bench.rows.last()).toContainText('later');
    expect(Object.values(await stored(page))).toContain(value);
  }
});

test('a damaged record that found no room is set aside once there is some', async ({ page, bench }) => {
  const damaged = '{"v":1,"text":"prec';
  await seed(page, damaged);
  await page.addInitScript(() => {
    const { setItem } = Storage.prototype;
    Storage.prototype.setItem = function (key, value) {
      if (!window.hasRoom && key.includes('set-aside')) throw new DOMException('Full', 'QuotaExceededError');
      setItem.call(this, key, value);
    };
  });
  await bench.open();
  await bench.write(answering("'unsaved'"));
  await expect(bench.notices).toContainText('storage is full');
  await page.evaluate(() => (window.hasRoom = true));
  await bench.write(answering("'saved at last'"));
  await expect.poll(async () => JSON.stringify(await stored(page))).toContain('saved at last');
  expect(Object.values(await stored(page))).toContain(damaged);
});

test('progress is imported, a wrong file is refused, and a reset can be undone', async ({ page, bench }) => {
  await page.goto('/');
  const meter = page.locator('[data-slug=why-use-an-sdk] .meter');
  await expect(meter).toHaveAttribute('style', /--done/);
  const offer = (text) =>
    page
      .getByLabel('Import progress')
      .setInputFiles({ name: 'a.json', mimeType: 'application/json', buffer: Buffer.from(text) });
  await offer('{"name":"a package"}');
  await expect(bench.notices).toContainText('not a progress file');
  await offer('{"format":"mcp-workbook-progress","version":2,"records":{}}');
  await expect(bench.notices).toContainText('newer version');
  await offer(readFileSync('tests/stored/progress-1.json'));
  await expect(meter).toContainText('2 of');
  await bench.press('Reset everything');
  await expect(meter).toContainText('0 of');
  await bench.press('Undo');
  await expect(meter).toContainText('2 of');
});

test('a draft outlasts a change to its lesson', async ({ page, bench }) => {
  await seed(page, { v: 1, text: answering("'old draft'"), base: 'an-earlier-file' });
  await bench.open();
  await expect(bench.rows.last()).toContainText('old draft');
  await bench.press('Take the new one');
  await expect(bench.rows.last()).toContainText('Hello, Ada!');
  await bench.press('Undo');
  await expect(bench.rows.last()).toContainText('old draft');
});

test('saved code that hangs does not lock the learner out @main', async ({ page, bench }) => {
  await seed(page, { v: 1, text: `${GREETER}for (;;);`, base: '' });
  await bench.open();
  await expect(bench.problem.first()).toContainText('a loop that never ends');
  await bench.write(answering("'mended'"));
  await expect(bench.rows.last()).toContainText('mended');
});

test.describe(() => {
  test.use({ expectsErrors: true });
  test('a failed download is named, loses nothing, and is tried again', async ({ page, bench }) => {
    await page.route(/(editor|compiler)\.js|split_doctor/, (route) => route.abort());
    await page.goto(LESSON);
    await expect(bench.wire).toContainText('Hello, Ada!');
    await bench.editor.fill(answering("'plain'"));
    await expect(bench.problem).toContainText('Could not download compiler.js');
    await page.getByRole('link', { name: 'Log doctor' }).click();
    await expect(bench.notices).toContainText("Could not download this page's tools");
    await page.unrouteAll();
    await bench.press('Try again');
    await expect(page.getByRole('button', { name: 'Diagnose' })).toBeVisible();
    await page.goBack();
    await expect(bench.rows.last()).toContainText('plain');
  });

  test('a panic in the Wasm is admitted, and a reload brings the work back', async ({ page, bench }) => {
    await bench.open();
    await bench.write(answering("'before the panic'"));
    await expect(bench.rows.last()).toContainText('before the panic');
    await page.evaluate(
      () =>
        (Document.prototype.createElement = Node.prototype.cloneNode =
          () => {
            throw new Error('sabotage');
          }),
    );
    await bench.press('A good call');
    await expect(page.locator('#fatal')).toContainText('Your work is saved');
    await bench.press('Reload');
    await expect(bench.rows.last()).toContainText('before the panic');
  });
});
