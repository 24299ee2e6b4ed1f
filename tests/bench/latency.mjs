// Time from an action to its answer.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { ENGINE, OFFICIAL } from '../node/support.mjs';
import {
  beside,
  CALL,
  line,
  median,
  ms,
  openDraft,
  timeKeystrokes,
  untilTypesAreChecked,
  withTools,
} from './support.mjs';

const FILE = 'target/bench-server.ts';

/** Starts a stdio server. Returns the time until it has listed its tools, and then that of each call. */
async function timeProcess([command, ...args], source, calls = 0) {
  writeFileSync(FILE, source);
  let start = performance.now();
  const child = spawn(command, [...args, FILE, '--sdk', 'v2', '--stdio']);
  const [replies, times] = [createInterface({ input: child.stdout }), []];
  for (let id = 0; id <= calls; id++, start = performance.now()) {
    child.stdin.write(
      id === 0 ? line(id, 'tools/list') : line(id, 'tools/call', { name: 'greet', arguments: CALL.args }),
    );
    await once(replies, 'line');
    times.push(performance.now() - start);
  }
  child.kill();
  return times;
}

async function medianStart(command, source) {
  const times = [];
  for (let round = 0; round < 5; round++) times.push(...(await timeProcess(command, source)));
  return median(times);
}

export async function keystroke(page) {
  const rows = [];
  for (const tools of [1, 500]) {
    const source = withTools(tools).replace('`Hello, ${name}!`', 'TYPED');
    await openDraft(page, `${source}const TYPED = String(1)`, [CALL]);
    await page.getByRole('textbox', { name: 'Server code' }).press('ControlOrMeta+End');
    await page.keyboard.press('ArrowLeft');
    await untilTypesAreChecked(page);
    rows.push(
      beside(
        `Keystroke to painted wire, ${tools} tools (peer: restart with tsx)`,
        await timeKeystrokes(page),
        await medianStart(OFFICIAL, withTools(tools)),
      ),
    );
  }
  return rows;
}

export async function typeError(page) {
  await openDraft(page, `${withTools(1)}const text: string = 'a'`, [CALL]);
  await page.getByRole('textbox', { name: 'Server code' }).press('ControlOrMeta+End');
  const start = performance.now();
  await untilTypesAreChecked(page);
  const first = performance.now() - start;
  const times = [];
  for (let round = 0; round < 9; round++) {
    await page.keyboard.type('.lengt', { delay: 100 });
    await page.evaluate(() => {
      window.timing = new Promise((done) => {
        let pressed;
        addEventListener('keydown', (event) => (pressed = event.timeStamp), { once: true, capture: true });
        const isMarked = () => document.querySelector('.cm-lintRange-error')?.textContent === 'text';
        const look = () => pressed && isMarked() && done(performance.now() - pressed);
        new MutationObserver(look).observe(document.querySelector('.cm-content'), { subtree: true, childList: true });
      });
    });
    await page.keyboard.press('h');
    times.push(await page.evaluate(() => window.timing));
    for (const _ of '.length') await page.keyboard.press('Backspace');
    await page.locator('.cm-lintRange-error').waitFor({ state: 'detached' });
  }
  return [
    ['First turn to the editor to the first type check, on loopback', ms(first)],
    ['Last key to a marked type error', ms(median(times))],
  ];
}

/** "Compare" sends the same calls through one client to the engine and to the official SDK, in one sandbox. */
export async function tracedCall(page) {
  await page.addInitScript(() => {
    const { postMessage } = MessagePort.prototype;
    window.starts = { RunFactory: [], ServeHttp: [] };
    MessagePort.prototype.postMessage = function (text) {
      window.starts[/"operation":"(\w+)"/.exec(text.slice(0, 60))?.[1]]?.push(performance.now());
      postMessage.call(this, text);
    };
  });
  const [rows, COUNT] = [[], 200];
  for (const tools of [1, 20]) {
    await openDraft(
      page,
      withTools(tools),
      Array.from({ length: COUNT }, () => CALL),
    );
    const runs = [];
    for (let round = 0; round < 7; round++) {
      await page.waitForTimeout(500);
      await page.getByRole('button', { name: 'Compare with the real SDK' }).click();
      await page.getByRole('dialog').getByText('Differences: 0').waitFor();
      await page.getByRole('button', { name: 'Close' }).click();
      const starts = await page.evaluate(() => Object.values(window.starts).map((list) => list.splice(0)));
      runs.push(starts.map((list) => (list.at(-1) - list.at(-COUNT)) / (COUNT - 1)));
    }
    const [ours, peer] = [0, 1].map((side) => median(runs.map((times) => times[side])));
    rows.push(beside(`One traced call from the page, ${tools} tools (peer: official SDK)`, ours, peer));
  }
  return rows;
}

export async function serve() {
  const source = withTools(1);
  const call = async (command) => median((await timeProcess(command, source, 2000)).slice(1));
  return [
    beside(
      '`serve`: start and list (peer: official SDK with tsx)',
      await medianStart(ENGINE, source),
      await medianStart(OFFICIAL, source),
    ),
    beside('`serve`: one call on stdio (peer: official SDK)', await call(ENGINE), await call(OFFICIAL)),
  ];
}
