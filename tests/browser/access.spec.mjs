// Everyone can use it.
import AxeBuilder from '@axe-core/playwright';
import { readFileSync } from 'node:fs';
import { expect, expectNoSidewaysScroll, LESSON, overflow, SLUGS, test } from './support.mjs';

const PATHS = [
  '/',
  '/review/',
  '/search/',
  '/doctor/',
  '/inspect/',
  '/playground/',
  '/glossary/',
  '/errors/',
  '/lessons/first-request-python/',
  // The lessons share their templates, so a few will do. course.spec.mjs checks the width of each.
  ...SLUGS.slice(0, process.env.EVERY_TASK ? Infinity : 3).map((slug) => `/lessons/${slug}/`),
];

async function expectSound(page) {
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    // The sandbox's frames are hidden, and hold no content.
    const { violations } = await new AxeBuilder({ page })
      .setLegacyMode()
      .options({ iframes: false, resultTypes: ['violations'] })
      .analyze();
    expect(violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${colorScheme} ${id} ${target}`))).toEqual(
      [],
    );
  }
}

for (const path of PATHS) {
  test(`${path} is sound, and never scrolls sideways`, async ({ page, bench: _bench }) => {
    await page.goto(path);
    if (await page.locator('main:not(.inspect) [data-bench]').count())
      await expect(page.locator('.cm-content')).toBeAttached();
    if (path === '/doctor/')
      await page
        .getByRole('textbox', { name: 'Log' })
        .fill(readFileSync('tests/captures/01-claude-desktop.log', 'utf8'));
    if (path === '/search/') await page.getByRole('searchbox').fill('state');
    await expectSound(page);
    await expectNoSidewaysScroll(page);
  });
}

test('a lesson in use is sound too, wide and on a phone', async ({ page, bench }) => {
  await bench.open();
  await page.locator('[data-question=who-name] [data-choice="1"]').click();
  for (const name of ['Start', 'Hint', 'Solution', 'Run the table', 'Refuses a missing argument'])
    await bench.press(name);
  await bench.press('Wrong Mcp-Name');
  await expect(bench.layer('transport')).toHaveAttribute('data-state', 'stopped');
  await expectSound(page);
  await page.setViewportSize({ width: 390, height: 844 });
  await bench.press('Close');
  await bench.press('A number for a name');
  await expect(bench.layer('validation')).toBeInViewport();
  await expect(bench.rows.last()).toBeInViewport();
  for (const tab of ['Code', 'Request', 'Result']) {
    await bench.press(tab);
    await expectSound(page);
    expect(await overflow(page)).toBe(0);
  }
});

test('a whole lesson can be done by keyboard, and results are announced', async ({ page, bench }) => {
  test.setTimeout(300_000);
  await bench.open();
  const activate = async (target) => {
    await target.waitFor();
    const isAhead = await target.evaluate((element) =>
      Boolean(document.activeElement.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING),
    );
    for (let presses = 0; !(await target.evaluate((element) => element === document.activeElement)); presses++) {
      expect(presses).toBeLessThan(200);
      await page.keyboard.press(isAhead ? 'Tab' : 'Shift+Tab');
    }
    await page.keyboard.press('Enter');
  };
  const status = bench.notices.getByRole('status');
  await activate(page.getByRole('button', { name: 'Wrong Mcp-Name' }));
  await expect(status).toContainText('Stopped at the Transport layer');
  for (const task of await page.locator('[data-task]').all()) {
    await activate(task.getByRole('button', { name: 'Solution' }));
    await activate(task.getByRole('button', { name: 'Put it in the editor' }));
    await expect(task).toHaveAttribute('data-state', 'done');
  }
  for (const card of await page.locator('[data-question]').all()) {
    if (await card.isHidden()) await activate(card.locator('..').locator('[data-action=next]'));
    await activate(card.locator('[data-choice="0"]'));
    if ((await card.locator('.why').innerText()).startsWith('Right')) continue;
    await activate(card.getByRole('button', { name: 'Try again' }));
    await activate(card.locator('[data-choice="1"]'));
    await expect(card).toContainText('Right.');
  }
  await expect(page.locator('.top .meter')).toHaveAttribute('data-state', 'done');
  // The way to Send leads through the editor.
  await activate(page.getByRole('button', { name: 'Send', exact: true }));
  await expect(status).toContainText('The server asks you: Deploy');
});

test.describe(() => {
  test.use({ javaScriptEnabled: false });
  test('a lesson reads without JavaScript', async ({ page }) => {
    await page.goto(LESSON);
    await expect(page.getByRole('heading', { name: 'Recap' })).toBeVisible();
  });
});

test('the text does not jump when the Wasm arrives', async ({ page, bench }) => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  await page.route(/\.wasm$/, (route) => held.then(() => route.continue()));
  await page.goto(LESSON, { waitUntil: 'domcontentloaded' });
  const place = () => page.getByRole('heading', { name: 'Recap' }).boundingBox();
  await page.waitForFunction(() => document.styleSheets.length > 0);
  const before = await place();
  release();
  await expect(bench.wire).toContainText('Hello, Ada!');
  expect(await place()).toEqual(before);
});
