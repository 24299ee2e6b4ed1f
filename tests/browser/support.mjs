// The page as a learner meets it. Every test also fails on an error that reaches the page's console.
import { test as base, expect } from '@playwright/test';
import { LESSON } from './course-files.mjs';

export { expect };
export * from './course-files.mjs';

export function benchOf(page) {
  const editor = page.getByRole('textbox', { name: /Server code|Client code|Test code|Your request/ }).first();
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
      await page.locator('.cm-editor').waitFor({ state: 'attached' });
    },
    async write(text) {
      await editor.focus();
      await page.keyboard.press('ControlOrMeta+a');
      await page.keyboard.insertText(text);
    },
  };
}

export const test = base.extend({
  expectsErrors: [false, { option: true }],
  bench: async ({ page, expectsErrors }, use) => {
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    await use(benchOf(page));
    expect(expectsErrors ? [] : errors).toEqual([]);
  },
});
