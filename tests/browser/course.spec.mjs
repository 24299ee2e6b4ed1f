// Does the default route whole. Of four later lessons it takes two buttons, two questions and two tasks. EVERY_TASK takes all of all.
import { expect, expectNoSidewaysScroll, linesInView, SLUGS, tableCellsOf, test } from './support.mjs';

const LESSONS_DONE_WHOLE = 6;
// Between them they have SDK v1, a mounting, a client and a sign-in. WebKit takes a raw server and a test.
const VARIED = ['from-v1-to-v2', 'auth-and-trust', 'write-a-client', 'sign-in'];

/** How the wire names a step's request. One that is written out or altered may have any name. */
function labelOf({ call, method, notify, raw, verb, patch, remove }) {
  if (raw || verb || patch || remove) return '';
  return call ? 'tools/call' : (method ?? notify ?? '');
}

async function pressButtons(page, bench, count = Infinity) {
  const lesson = await (
    await fetch(new URL(`/${await page.locator('#page').getAttribute('data-data')}`, page.url()))
  ).json();
  for (const note of await page.locator('.note > summary').all()) await note.click();
  for (const button of (await page.locator('[data-try]').all()).slice(0, count)) {
    const id = await button.getAttribute('data-try');
    const { steps } = lesson.buttons.find((it) => it.id === id).scenario;
    await bench.press('Clear');
    await button.click();
    await expect(bench.rows.filter({ hasText: labelOf(steps[0]) }).first(), id).toBeVisible();
  }
}

async function answer(card) {
  const feedback = card.locator('.why, .problem');
  await card.locator('[data-choice="0"]').click();
  await expect(feedback).toContainText(/Right\.|Not quite\./);
  // "SDK or you?" has no fixed place for its answer.
  if ((await feedback.innerText()).startsWith('Not quite') && (await card.locator('.who').count()) > 0) {
    await card.getByRole('button', { name: 'Try again' }).click();
    await card.locator('[data-choice="1"]').click();
  }
  await expect(feedback).toContainText('Right.');
  await expect(card.locator('.evidence li').or(card.getByText('No traffic can prove it')).first()).toBeVisible();
}

async function expectToFit(page, bench, slug) {
  const usual = page.viewportSize();
  await expectNoSidewaysScroll(page);
  await page.setViewportSize({ width: 1280, height: 720 });
  // The opening lesson starts with the chat in the code's place.
  if (slug === SLUGS[0]) await bench.press('Show the code');
  await expect.poll(() => linesInView(page)).toBeGreaterThanOrEqual(20);
  await page.setViewportSize(usual);
}

for (const slug of SLUGS) {
  const takesAll = Boolean(process.env.EVERY_TASK) || SLUGS.indexOf(slug) < LESSONS_DONE_WHOLE;
  if (!takesAll && !VARIED.includes(slug)) continue;
  // Firefox takes the lesson in which files mount themselves, which leans most on the browser.
  test(`${slug} can be completed${slug === 'auth-and-trust' ? ' @main' : ''}`, async ({ page, bench, browserName }) => {
    test.setTimeout(300_000);
    await bench.open(`/lessons/${slug}/`);
    if (browserName === 'chromium') await expectToFit(page, bench, slug);
    await pressButtons(page, bench, takesAll ? Infinity : 2);
    for (const card of (await page.locator('[data-question]').all()).slice(0, takesAll ? Infinity : 2)) {
      if (await card.isHidden()) await card.locator('..').locator('[data-action=next]').click();
      await answer(card);
    }
    for (const table of await page.locator('[data-table]').all()) {
      await table.getByRole('button', { name: 'Run the table' }).click();
      await expect(table.locator('[data-cell]').last()).toContainText(/Yes|No/);
    }
    await expect(page.locator('[data-cell] > .verdict')).toHaveText(tableCellsOf(slug));
    const tasks = await page.locator('[data-task]').all();
    for (const task of takesAll ? tasks : [tasks[0], tasks.at(-1)]) {
      await task.getByRole('button', { name: 'Solution' }).click();
      await task.getByRole('button', { name: 'Put it in the editor' }).click();
      await expect(task, await task.locator('h3').innerText()).toHaveAttribute('data-state', 'done');
    }
    if (takesAll) await expect(page.locator('.top .meter')).toHaveAttribute('data-state', 'done');
  });
}

for (const path of ['/glossary/', '/errors/']) {
  test(`each entry of ${path} sends its request`, async ({ page, bench }) => {
    await bench.open(path);
    await pressButtons(page, bench);
  });
}
