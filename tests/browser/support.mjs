// The page as a learner meets it. A test also fails on an uncaught error or a `console.error` of the page's own.
import { test as base, expect } from '@playwright/test';
import { LESSON } from './course-files.mjs';

export { expect };
export * from './course-files.mjs';

export function benchOf(page) {
  const editor = page
    .getByRole('textbox', { name: /Server code|Client code|Test code|Party code|Your request|Host configuration/ })
    .first();
  const wire = page.getByRole('log', { name: 'Wire' });
  return {
    editor,
    wire,
    rows: wire.locator('.row'),
    problem: page.locator('.editor .problem'),
    notices: page.getByRole('complementary', { name: 'Notices' }),
    layer: (name) => page.locator(`[data-layer=${name}]`),
    press: (name) => page.getByRole('button', { name, exact: true }).first().click(),
    async open(path = LESSON) {
      await page.goto(path);
      await page.locator('[data-ready] .cm-editor').waitFor({ state: 'attached' });
    },
    async write(text) {
      await editor.focus();
      await page.keyboard.press('ControlOrMeta+a');
      await page.keyboard.insertText(text);
    },
  };
}

/** Runs in the page. It swaps the host's one source of randomness for a sequence that the seed decides. */
function seedDraws(seed) {
  let state = seed;
  const random = () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0);
  let host;
  Object.defineProperty(globalThis, 'workbookHost', {
    get: () => host,
    set(real) {
      host = { ...real, random };
    },
  });
}

/** Runs in the page, and not in the sandbox's frames. The type checker takes seconds to start, so it is left waiting. */
function holdTypeChecker() {
  if (window === top) window.Worker = EventTarget;
}

export const test = base.extend({
  checksTypes: [false, { option: true }],
  expectsErrors: [false, { option: true }],
  bench: async ({ page, checksTypes, expectsErrors }, use) => {
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('console', (message) => {
      // The browser's own reports, such as of a download that a test has blocked, have no arguments.
      if (message.type() === 'error' && message.args().length > 0) errors.push(message.text());
    });
    await page.addInitScript(seedDraws, Number(process.env.SEED));
    if (!checksTypes) await page.context().addInitScript(holdTypeChecker);
    await use(benchOf(page));
    expect(expectsErrors ? [] : errors).toEqual([]);
  },
});

export const overflow = (page) =>
  page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);

export async function expectNoSidewaysScroll(page) {
  // The second is a 1440 px window at 200% zoom.
  for (const width of [390, 720]) {
    await page.setViewportSize({ width, height: 844 });
    expect(await overflow(page)).toBe(0);
  }
}

export const linesInView = (page) =>
  page.locator('.cm-scroller').evaluate((it) => it.clientHeight / parseFloat(getComputedStyle(it).lineHeight));
