import { existsSync } from 'node:fs';
import { GREETER } from '../browser/support.mjs';
import { MODERN_META, run } from '../node/support.mjs';

const INSPECTOR = '@modelcontextprotocol/inspector@2.19';

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
export const ms = (value) => `${value.toFixed(value < 10 ? 2 : 0)} ms`;
export const beside = (what, ours, peer) => [what, ms(ours), `${ms(peer)} (${(peer / ours).toFixed(1)}x)`];

export const withTools = (count) =>
  GREETER.replace(
    'return server;',
    `for (let n = 1; n < ${count}; n++) {
      const inputSchema = z.object({ query: z.string().describe('What to find'), limit: z.number().int().optional() });
      server.registerTool('tool_' + n, { description: 'Tool number ' + n, inputSchema }, async () => ({ content: [] }));
    }
    return server;`,
  );

/** Opens the playground on a draft, which first sends these steps. */
export async function openDraft(page, text, steps) {
  await page.goto('/service-worker.js');
  const record = JSON.stringify({ v: 1, text, base: '', steps });
  await page.evaluate((value) => localStorage.setItem('mcp-workbook/draft/playground/bench', value), record);
  await page.goto('/playground/');
  await page.locator('[data-ready] .cm-editor').waitFor();
}

/** A host's log of calls and replies, with about this many bytes. */
export function hostLog(bytes) {
  const lines = [];
  const logged = (from, message) =>
    `2026-09-14T08:31:04.194Z [shop] [info] Message from ${from}: ${JSON.stringify({ jsonrpc: '2.0', ...message })} { metadata: undefined }\n`;
  for (let id = 0, size = 0; size < bytes; id++) {
    const text = `Order ${id} has ${id % 7} items. `.repeat(4 + (id % 12));
    lines.push(
      logged('client', {
        id,
        method: 'tools/call',
        params: { name: `find_${id % 9}`, arguments: { order: id, fields: ['items', 'total'] } },
      }),
    );
    lines.push(logged('server', { id, result: { content: [{ type: 'text', text }] } }));
    size += lines.at(-1).length + lines.at(-2).length;
  }
  return { buffer: Buffer.from(lines.join('')), messages: lines.length };
}

/** Types a slip at the cursor, waits for its mark, and takes it out again. */
export async function untilTypesAreChecked(page) {
  await page.keyboard.insertText('+slip');
  await page.locator('.cm-lintRange-error').waitFor();
  for (const _ of '+slip') await page.keyboard.press('Backspace');
  await page.locator('.cm-lintRange-error').waitFor({ state: 'detached' });
  await page.waitForTimeout(1000);
}

/** Returns its folder. */
export async function installInspector() {
  const folder = 'target/inspector';
  if (!existsSync(folder))
    await run(['npm', 'install', '--ignore-scripts', '--no-audit', '--prefix', folder, INSPECTOR]);
  return folder;
}

export const CALL = { call: 'greet', args: { name: 'Ada' } };
export const line = (id, method, params) =>
  `${JSON.stringify({ jsonrpc: '2.0', id, method, params: { ...params, _meta: MODERN_META } })}\n`;

/** Types digits at the cursor, each of which changes the last reply. Gives the median time to the painted wire. */
export async function timeKeystrokes(page) {
  const times = [];
  for (let typed = '1'; typed.length < 15;) {
    await page.waitForTimeout(200);
    await page.evaluate(
      (wanted) => {
        window.timing = new Promise((done) => {
          let start;
          addEventListener('keydown', (event) => (start = event.timeStamp), { once: true, capture: true });
          const observer = new MutationObserver(() => {
            if (!document.querySelector('.row:last-of-type').textContent.includes(wanted)) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
          });
          observer.observe(document.querySelector('[role=log]'), { subtree: true, childList: true });
        });
      },
      (typed += '7'),
    );
    await page.keyboard.press('7');
    times.push(await page.evaluate(() => window.timing));
  }
  return median(times);
}
