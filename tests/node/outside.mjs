// What the tests of a server outside share: our quirky server, the official ones, and a running `inspect`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { PROGRAM, freePort, untilListening } from './support.mjs';

export const QUIRKY = [process.execPath, resolve('tests/peers/quirky.mjs')];
export const PYTHON = resolve('target/python/bin/python');
export const SECRET = 'k3y-7f9a2c41d8e6b5';
export const official = (name) => resolve(`tests/peers/node_modules/.bin/mcp-server-${name}`);

/** Starts a server that takes its port from `PORT`, and gives its URL. `cleanUp` gets the way to end it. */
export async function listen(cleanUp, [command, ...args], env = {}) {
  const port = await freePort();
  const child = spawn(command, args, { env: { ...process.env, ...env, PORT: String(port) }, stdio: 'ignore' });
  cleanUp(() => child.kill());
  await untilListening(port, child);
  return `http://127.0.0.1:${port}/mcp`;
}

/** Runs a command that prints an address on its first line. */
export async function startPrinting(cleanUp, args, options) {
  const child = spawn(PROGRAM, args, options);
  cleanUp(() => child.kill());
  const [line] = await once(createInterface({ input: child.stdout }), 'line');
  return { child, address: /http\S+/.exec(line)[0] };
}

export const inspect = (cleanUp, args, options) =>
  startPrinting(cleanUp, ['inspect', '--no-open', '--port', '0', ...args], options);

export async function until(holds) {
  while (!(await holds())) await sleep(20);
}

/** A process that nobody has reaped has ended too. */
export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

export const pidsIn = (text) => [...text.matchAll(/pid (\d+)/g)].map(([, pid]) => Number(pid));
