// What a page downloads before its first live reply, after brotli.
import { bytesOf, filesUntilFirstReply } from './download.mjs';
import { expect, SLUGS, test } from './support.mjs';

const WHERE_LEARNERS_BEGIN = [...SLUGS.slice(0, 3), 'why-use-an-sdk'];
// The playground's figure may include chunks that the next pack asks for, so its limit has room for all of those.
const LIMITS = { whereLearnersBegin: 450_000, elsewhere: 530_000, playground: 550_000 };

test("each lesson's first reply stays under its download limit", async ({ page }) => {
  for (const slug of SLUGS) {
    const bytes = bytesOf(await filesUntilFirstReply(page, `/lessons/${slug}/`));
    const limit = WHERE_LEARNERS_BEGIN.includes(slug) ? LIMITS.whereLearnersBegin : LIMITS.elsewhere;
    expect.soft(bytes, slug).toBeLessThanOrEqual(limit);
  }
});

test('so does that of the playground, which leaves no room for a second engine', async ({ page }) => {
  expect(bytesOf(await filesUntilFirstReply(page, '/playground/'))).toBeLessThanOrEqual(LIMITS.playground);
});
