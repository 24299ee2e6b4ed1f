// The first and last task of some lessons can be passed in WebKit, or with EVERY_TASK=1 all tasks of all lessons.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { SLUGS } from '../browser/course-files.mjs';
import { openBrowser } from './browser.mjs';

// Between them they have parties, a raw server, a test and a mounting.
const VARIED = ['wrap-an-api', 'raw-server', 'test-through-a-client', 'auth-and-trust'];

test('the solutions pass', { concurrency: 2 }, async (suite) => {
  const proofs = (process.env.EVERY_TASK ? SLUGS : VARIED).map((slug) =>
    suite.test(slug, async (t) => {
      const browser = await openBrowser(t);
      await browser.open(`/lessons/${slug}/`);
      const ids = await browser.driver.executeScript(() =>
        [...document.querySelectorAll('[data-task]')].map((card) => card.dataset.task),
      );
      assert.ok(ids.length > 0);
      for (const id of process.env.EVERY_TASK ? ids : new Set([ids[0], ids.at(-1)])) {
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
