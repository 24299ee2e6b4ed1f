// What a lesson downloads before its first live reply, after brotli.
import { readFileSync } from 'node:fs';
import { brotliCompressSync } from 'node:zlib';
import { expect, SLUGS, test } from './support.mjs';

const WHERE_LEARNERS_BEGIN = [...SLUGS.slice(0, 3), 'why-use-an-sdk'];
// These only stop growth. The goals are lower: 450 KB where learners begin, and 520 KB elsewhere.
const CEILINGS = { whereLearnersBegin: 530_000, elsewhere: 605_000 };
const sizes = {};
const sizeOf = (path) =>
  (sizes[path] ??= brotliCompressSync(readFileSync(`dist${path.replace(/\/$/, '/index.html')}`)).length);

async function downloadsUntilFirstReply(page, bench, path) {
  const paths = new Set();
  page.on(
    'requestfinished',
    (request) => request.url().startsWith('http') && paths.add(new URL(request.url()).pathname),
  );
  // These two come just after the reply. Refusing them shows that it needs neither, with no race against the clock.
  await page.route(/(editor|compiler)\.js/, (route) => route.abort());
  await page.goto(path);
  await expect(bench.rows.locator('.verdict.success').first()).toBeVisible();
  return [...paths];
}

test("each lesson's first reply stays under its download ceiling", async ({ page, bench }) => {
  for (const slug of SLUGS) {
    const paths = await downloadsUntilFirstReply(page, bench, `/lessons/${slug}/`);
    const bytes = paths.reduce((sum, path) => sum + sizeOf(path), 0);
    expect(paths.filter((path) => path.endsWith('.wasm'))).toHaveLength(1);
    expect
      .soft(bytes, slug)
      .toBeLessThanOrEqual(WHERE_LEARNERS_BEGIN.includes(slug) ? CEILINGS.whereLearnersBegin : CEILINGS.elsewhere);
  }
});

test('the playground downloads no second Wasm binary', async ({ page, bench }) => {
  const paths = await downloadsUntilFirstReply(page, bench, '/playground/');
  expect(paths.filter((path) => path.endsWith('.wasm'))).toEqual([expect.stringContaining('/page_bg.wasm')]);
});
