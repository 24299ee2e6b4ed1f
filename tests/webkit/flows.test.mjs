// The main flows in WebKit, the engine of Safari.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { answering, answeringInPython, GREETER, LESSON } from '../browser/course-files.mjs';
import { openBrowser } from './browser.mjs';

const LAST_ROW = '[role=log] .row';

test('an edit changes the wire, is kept, and gives the same on the official SDK', async (t) => {
  const browser = await openBrowser(t);
  await browser.open(LESSON);
  await browser.sees(LAST_ROW, 'Hello, Ada!');
  await browser.write(answering("'edited'"));
  await browser.sees(LAST_ROW, 'edited');
  await browser.open(LESSON);
  await browser.sees(LAST_ROW, 'edited');
  await browser.press('Compare with the real SDK');
  await browser.sees('.comparison', 'Differences: 0');
});

test('a layer refuses, and a question is judged', async (t) => {
  const browser = await openBrowser(t);
  await browser.open(LESSON);
  await browser.press('Wrong Mcp-Name');
  await browser.sees(LAST_ROW, '-32020');
  await browser.press('The SDK', '[data-question=who-name]');
  await browser.sees('[data-question=who-name]', 'Right.');
});

test('faults are named, an endless loop is stopped, and there is no network', async (t) => {
  const browser = await openBrowser(t);
  await browser.open(LESSON);
  for (const [text, words] of [
    [GREETER.replace("import { z } from 'zod';", ''), 'Add this line at the top'],
    [`${GREETER}setTimeout(() => Promise.reject(new Error('nobody catches this')));`, 'nobody catches this'],
    [`${GREETER}Promise.reject(new Error('nor this'));`, 'nor this'],
    [`${GREETER}for (;;);`, 'a loop that never ends'],
  ]) {
    await browser.write(text);
    await browser.sees('.editor .problem', words);
  }
  const here = await browser.driver.getCurrentUrl();
  await browser.write(
    answering(
      `await Function('return this')().fetch('${here}', { mode: 'no-cors' }).then(() => 'reached', () => 'blocked')`,
    ),
  );
  await browser.sees(LAST_ROW, 'blocked');
});

test('a share link opens, and the doctor finds a fault', async (t) => {
  const browser = await openBrowser(t);
  await browser.open('/playground/');
  await browser.write(answering("'shared'"));
  await browser.sees(LAST_ROW, 'shared');
  await browser.press('Share');
  await browser.sees('.notices', 'It holds this code');
  const link = await browser.driver.executeScript(() => document.querySelector('input[readonly]').value);
  await browser.open('/doctor/');
  await browser.write(readFileSync('tests/captures/07-curl-i.txt', 'utf8'), 'textarea');
  await browser.sees('.diagnosis', '2 faults in 4 messages');
  await browser.open(link);
  await browser.sees(LAST_ROW, 'shared');
  assert.match(await browser.textOf('.drafts [aria-pressed=true]'), /\(shared\)/);
});

test('a lesson in Python answers, follows an edit, and judges a task', async (t) => {
  const browser = await openBrowser(t);
  await browser.open('/lessons/why-use-an-sdk-python/');
  await browser.sees(LAST_ROW, 'Hello, Ada!');
  await browser.write(answeringInPython('"edited"'));
  await browser.sees(LAST_ROW, 'edited');
  await browser.press('Solution', '[data-task=language]');
  await browser.press('Put it in the editor', '[data-task=language]');
  await browser.sees('[data-task=language][data-state=done] h3', ' ');
});
