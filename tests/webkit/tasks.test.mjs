// Every task can be passed in WebKit.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { SLUGS } from '../browser/course-files.mjs';
import { openBrowser } from './browser.mjs';

test('each solution passes', { concurrency: 2 }, async (suite) => {
  const proofs = SLUGS.map((slug) =>
    suite.test(slug, async (t) => {
      const browser = await openBrowser(t);
      await browser.open(`/lessons/${slug}/`);
      const ids = await browser.driver.executeScript(() =>
        [...document.querySelectorAll('[data-task]')].map((card) => card.dataset.task),
      );
      assert.ok(ids.length > 0);
      for (const id of ids) {
        const card = `[data-task="${id}"]`;
        await browser.press('Solution', card);
        await browser.press('Put it in the editor', card);
        await browser
          .sees(`${card}[data-state=done]`, 'passed')
          .catch(async () => assert.fail(`${id}: ${await browser.textOf(card)}`));
      }
    }),
  );
  await Promise.all(proofs);
});
