// Python in the page, beside a native interpreter.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { answeringInPython, PYTHON_GREETER } from '../browser/course-files.mjs';
import { PYTHON } from '../node/outside.mjs';
import { beside, CALL, line, median, ms, openDraft, timeKeystrokes } from './support.mjs';

const FILE = 'target/bench_server.py';

async function nativeStart() {
  writeFileSync(FILE, PYTHON_GREETER);
  const times = [];
  for (let round = 0; round < 5; round++) {
    const start = performance.now();
    const child = spawn(PYTHON, [FILE]);
    child.stdin.write(line(0, 'tools/list'));
    await once(createInterface({ input: child.stdout }), 'line');
    times.push(performance.now() - start);
    child.kill();
  }
  return median(times);
}

export async function python(page) {
  const source = answeringInPython('TYPED').replace(/\nif __name__[^]*/, '');
  await openDraft(page, `${source}TYPED = str(1)`, [CALL]);
  await page.getByRole('textbox', { name: 'Server code' }).press('ControlOrMeta+End');
  await page.keyboard.press('ArrowLeft');
  await page.waitForTimeout(3000);
  const keystroke = await timeKeystrokes(page);
  const starts = [];
  for (let round = 0; round < 5; round++) {
    await page.goto('/lessons/first-request-python/');
    await page.locator('.row .verdict.success').first().waitFor({ timeout: 60_000 });
    starts.push(await page.evaluate(() => performance.now()));
  }
  return [
    beside('Keystroke to painted wire, Python (peer: restart native Python)', keystroke, await nativeStart()),
    ['Navigation to the first reply in Python, with the pack cached', ms(median(starts))],
  ];
}
