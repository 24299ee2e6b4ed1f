// A server outside: how soon `inspect` opens, what `doctor` takes beyond the server's start, and what `tap` costs.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { PYTHON, QUIRKY, inspect, official } from '../node/outside.mjs';
import { freePort, PROGRAM, run, untilListening } from '../node/support.mjs';
import { beside, installInspector, median, ms } from './support.mjs';

const SERVERS = {
  'a Rust SDK server': ['target/peers/debug/rust-sdk-server'],
  'a Node server with no SDK': QUIRKY,
  'the everything server': [official('everything')],
  'a Python SDK server': [PYTHON, 'tests/peers/sdk_server.py'],
};
const line = (id, method, params) => `${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`;

/** `work` may return a step that is not to be timed. */
async function medianTime(count, work) {
  const times = [];
  for (let index = 0; index < count; index++) {
    const start = performance.now();
    const cleanUp = await work();
    times.push(performance.now() - start);
    if (typeof cleanUp === 'function') await cleanUp();
  }
  return median(times);
}

const end = (child) => child.kill() && once(child, 'exit');

export async function inspectOpening(page) {
  const folder = await installInspector();
  const peer = await medianTime(5, async () => {
    const port = await freePort();
    const env = { ...process.env, CLIENT_PORT: port, MCP_AUTO_OPEN_ENABLED: 'false', DANGEROUSLY_OMIT_AUTH: 'true' };
    const child = spawn(join(folder, 'node_modules/.bin/mcp-inspector'), { env, stdio: 'ignore' });
    await untilListening(port, child, 5);
    await page.goto(`http://127.0.0.1:${port}/`, { waitUntil: 'commit' });
    await page.waitForFunction(() => document.querySelector('button'));
    return () => page.goto('about:blank').then(() => end(child));
  });
  const rows = [];
  for (const [name, command] of Object.entries(SERVERS)) {
    const ours = await medianTime(5, async () => {
      // Each run has a new port, so nothing of the page is cached.
      const { child, address } = await inspect(() => {}, ['--', ...command]);
      await page.goto(address, { waitUntil: 'commit' });
      await page.waitForFunction(() =>
        /tools\/list.*\d+ tool/s.test(document.querySelector('[role=log]')?.textContent),
      );
      return () => page.goto('about:blank').then(() => end(child));
    });
    rows.push(beside(`\`inspect\` to the tools on the wire, on ${name}`, ours, peer));
  }
  return rows;
}

export async function liveDoctor() {
  const rows = [];
  for (const [name, [command, ...args]] of Object.entries(SERVERS)) {
    const start = await medianTime(3, async () => {
      const child = spawn(command, args);
      const hello = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'bench', version: '1' } };
      child.stdin.write(line(1, 'initialize', hello));
      await once(child.stdout, 'data');
      return () => end(child);
    });
    const whole = await medianTime(3, () => run([PROGRAM, 'doctor', '--', command, ...args]));
    rows.push([`\`doctor\` on ${name}`, ms(whole), `${ms(2 * start)} for its two starts`]);
  }
  return rows;
}

/** Gives the median of a round trip, and the peak memory of the process after each tenth of them. */
async function roundTrips([command, ...args], count) {
  const child = spawn(command, args, { stdio: ['pipe', 'pipe', 'ignore'] });
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const [times, peaks] = [[], []];
  for (let id = 1; id <= count; id++) {
    const start = performance.now();
    child.stdin.write(line(id, 'tools/call', { name: 'greet', arguments: { name: `Guest ${id}` } }));
    await replies.next();
    times.push(performance.now() - start);
    if (id % (count / 10) === 0)
      peaks.push(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1] / 1000);
  }
  await end(child);
  return { time: median(times), peaks };
}

export async function tap() {
  const folder = mkdtempSync(join(tmpdir(), 'mcp-workbook-'));
  const direct = await roundTrips(QUIRKY, 50_000);
  const { time, peaks } = await roundTrips(
    [PROGRAM, 'tap', '--log', join(folder, 'tap.log'), '--', ...QUIRKY],
    500_000,
  );
  rmSync(folder, { recursive: true });
  return [
    ['A round trip through `tap`', `${time.toFixed(3)} ms`, `${direct.time.toFixed(3)} ms without it`],
    ['Its peak memory after 100,000 and 1,000,000 messages', `${peaks[0].toFixed(1)} and ${peaks[9].toFixed(1)} MB`],
  ];
}
