// Measures the built product beside its peers, and prints Markdown rows. docs/performance.md explains each.
import { spawn } from 'node:child_process';
import { chromium } from '@playwright/test';
import { CHROMIUM, freePort, PROGRAM, untilListening } from '../node/support.mjs';
import * as latency from './latency.mjs';
import * as load from './load.mjs';
import * as outside from './outside.mjs';
import * as python from './python.mjs';
import * as size from './size.mjs';

const port = await freePort();
const server = spawn(PROGRAM, ['open', '--port', String(port)]);
await untilListening(port, server);
const browser = await chromium.launch({ executablePath: CHROMIUM, args: ['--js-flags=--expose-gc'] });
const options = {
  baseURL: `http://127.0.0.1:${port}`,
  viewport: { width: 1440, height: 900 },
  serviceWorkers: 'block',
};
try {
  console.log('| What | Workbook | Peer |\n|---|---|---|');
  for (const [name, measure] of Object.entries({ ...size, ...latency, ...python, ...load, ...outside })) {
    if (!name.includes(process.argv[2] ?? '')) continue;
    const page = await browser.newPage(options);
    for (const [what, ours, peer = ''] of await measure(page)) console.log(`| ${what} | ${ours} | ${peer} |`);
    await page.close();
  }
} finally {
  await browser.close();
  server.kill();
}
