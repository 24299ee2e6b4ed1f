// The bench on a small laptop and on a phone, and finding one's place again.
import { answering, expect, GREETER, linesInView, test } from './support.mjs';

const FIRST = '/lessons/first-request/';
test.use({ viewport: { width: 1280, height: 720 } });

const widthOf = async (locator) => Math.round((await locator.boundingBox()).width);
const offset = (page) => page.evaluate(() => Math.round(scrollY));

test('each view of the request leaves 20 lines of code, and an error is whole', async ({ page, bench }) => {
  await bench.open();
  for (const view of ['JSON', 'Raw']) {
    await bench.press(view);
    expect(await linesInView(page)).toBeGreaterThanOrEqual(20);
  }
  await bench.write(`${GREETER}throw new Error('${'A long story. '.repeat(40)}');`);
  await expect(bench.problem).toContainText('A long story');
  await expect(bench.problem).toBeInViewport({ ratio: 1 });
});

test('panes are resized by key and by mouse, are maximised, and stay so', async ({ page, bench }) => {
  await bench.open();
  const editor = page.getByRole('region', { name: 'Editor' });
  const divider = page.getByRole('separator', { name: 'Size of the editor' });
  const usual = await widthOf(editor);
  await divider.press('ArrowLeft');
  await expect.poll(() => widthOf(editor)).toBeLessThan(usual);
  await divider.dragTo(page.getByLabel('Filter the wire'));
  await expect.poll(() => widthOf(editor)).toBeGreaterThan(usual);
  const chosen = await widthOf(editor);
  await bench.press('Maximise the editor');
  await bench.open();
  await expect(bench.wire).toBeHidden();
  await bench.press('Maximise the editor');
  await expect.poll(() => widthOf(editor)).toBe(chosen);
});

test('a task leads to its line and back, stays open, and offers the next step @main', async ({ page, bench }) => {
  await bench.open(FIRST);
  await expect(page.getByRole('button', { name: 'Raw', exact: true })).toHaveCount(0);
  const task = page.locator('[data-task=welcome]');
  await task.getByRole('button', { name: 'Start' }).click();
  await expect(bench.editor).toBeFocused();
  await expect(page.locator('.cm-activeLine')).toContainText('Hello, ');
  await page.keyboard.press('Escape');
  await expect(task).toBeFocused();
  await bench.write(answering('`Welcome, ${name}!`'));
  await expect(task).toHaveAttribute('data-state', 'done');
  await bench.open(FIRST);
  await bench.press('Greet Lin');
  await expect(bench.rows.last()).toContainText('Welcome, Lin!');
  await bench.press('Next step');
  await expect(page.getByRole('heading', { name: 'Who is talking' })).toBeFocused();
  await page.locator('.outline summary').click();
  await expect(page.getByRole('navigation', { name: 'Contents' }).getByRole('listitem').first()).toContainText('done');
});

test('on a phone the brief and the failure are in reach while typing', async ({ page, bench }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await bench.open(FIRST);
  await page.locator('[data-task=welcome]').getByRole('button', { name: 'Start' }).click();
  const bar = page.locator('.task-bar');
  await expect(bar.getByText('We called')).toBeInViewport();
  await bar.getByText('The brief').click();
  await expect(bar.locator('details code').first()).toBeInViewport();
  await expect(page.locator('.cm-editor')).toBeInViewport();
});

test('Back, reload and Continue return to the place, and a mere visit is no place', async ({ page, bench }) => {
  await bench.open(FIRST);
  await page.locator('[data-task=content]').getByRole('button', { name: 'Start' }).click();
  const heading = page.getByRole('heading', { name: 'The reply, field by field' });
  await heading.evaluate((it) => it.scrollIntoView());
  await expect
    .poll(() => page.evaluate(() => localStorage['mcp-workbook/open/first-request/text']))
    .toContain('the-reply');
  const place = await offset(page);
  await page.getByRole('link', { name: 'Search' }).click();
  await page.getByRole('searchbox').fill('pagination');
  await page.locator('.results a', { hasText: 'Long lists' }).click();
  await expect(page.getByRole('heading', { name: 'Long lists' })).toBeInViewport();
  await page.goBack();
  await expect(page.getByRole('searchbox')).toHaveValue('pagination');
  await page.goBack();
  await expect.poll(() => offset(page)).toBe(place);
  await page.reload();
  await expect(page.locator('[data-task=content]')).toHaveAttribute('data-open', 'true');
  await expect(heading).toBeInViewport();
  await page.getByRole('link', { name: 'Lessons' }).click();
  await page.getByRole('link', { name: 'Continue: Your first request' }).click();
  await expect(heading).toBeInViewport();
});

test('a notice covers nothing, and expires', async ({ page, bench }) => {
  await page.clock.install();
  await bench.open('/playground/');
  await bench.press('Clock +10 min');
  const notice = bench.notices.locator('.notice');
  const [top, foot] = [(await notice.boundingBox()).y, page.getByRole('group', { name: 'This file' })];
  await expect.poll(async () => foot.evaluate((it) => it.getBoundingClientRect().bottom)).toBeLessThanOrEqual(top);
  await page.clock.fastForward(11_000);
  await expect(notice).toBeHidden();
});

test('the form sends what it shows, and the filter finds it by its arguments', async ({ page, bench }) => {
  await bench.open('/playground/');
  const schema = 'name: z.string().nullable(), to: z.object({ zip: z.string() }), sizes: z.array(z.number())';
  await bench.write(
    answering('JSON.stringify(all)').replace('name: z.string()', schema).replace('({ name })', '(all)'),
  );
  const form = page.getByRole('form', { name: 'Request' });
  await form.getByLabel('zip').fill('90210');
  await bench.press('Add an item');
  await form.getByLabel('sizes[0]').fill('1.5');
  await form.getByLabel('Sent as').first().selectOption('null');
  for (const name of ['Raw', 'JSON', 'Form']) await form.getByRole('button', { name }).click();
  await form.getByLabel('zip').press('Enter');
  await expect(bench.rows.last()).toContainText('{"name":null,"to":{"zip":"90210"},"sizes":[1.5]}');
  await page.getByLabel('Filter the wire').fill('ada');
  await expect(bench.rows).toHaveCount(1);
  await page.getByLabel('Filter the wire').fill('nowhere');
  await expect(page.getByText('No row matches')).toBeVisible();
});
