// What a page downloads before its first live reply, after brotli.
import { compressedSizeOf, expect, SLUGS, test } from './support.mjs';

const WHERE_LEARNERS_BEGIN = [...SLUGS.slice(0, 3), 'why-use-an-sdk'];
const LIMITS = { whereLearnersBegin: 450_000, elsewhere: 520_000 };

/** `later` matches what comes just after the reply. Holding that back shows that the reply does without it. */
async function bytesUntilFirstReply(page, bench, path, later) {
  const files = new Set();
  page.on('requestfinished', (request) => {
    const { protocol, pathname } = new URL(request.url());
    if (protocol === 'http:') files.add(`dist${pathname.replace(/\/$/, '/index.html')}`);
  });
  await page.route(later, () => {});
  await page.goto(path);
  await expect(bench.rows.locator('.verdict.success').first()).toBeVisible();
  return [...files].reduce((sum, file) => sum + compressedSizeOf(file), 0);
}

test("each lesson's first reply stays under its download limit", async ({ page, bench }) => {
  for (const slug of SLUGS) {
    const bytes = await bytesUntilFirstReply(page, bench, `/lessons/${slug}/`, /(editor|compiler)\.js|(split|chunk)_/);
    const limit = WHERE_LEARNERS_BEGIN.includes(slug) ? LIMITS.whereLearnersBegin : LIMITS.elsewhere;
    expect.soft(bytes, slug).toBeLessThanOrEqual(limit);
  }
});

test('so does that of the playground, which leaves no room for a second engine', async ({ page, bench }) => {
  const bytes = await bytesUntilFirstReply(page, bench, '/playground/', /(editor|compiler)\.js|split_controls/);
  expect(bytes).toBeLessThanOrEqual(LIMITS.elsewhere);
});
