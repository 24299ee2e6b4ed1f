// What the tests of the program share: its path, and servers on free ports.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const onPath = (...names) =>
  names.flatMap((name) => process.env.PATH.split(':').map((folder) => join(folder, name))).find(existsSync);

const BUILD = resolve('target', process.env.WORKBOOK_PROFILE ?? 'release');
export const PROGRAM = join(BUILD, 'mcp-workbook');
export const TEST_CLIENT = join(BUILD, 'examples/test-client');
const WHOLE_CHROMIUM = ['chromium', 'chromium-browser', 'google-chrome'];
/** As users have it, for what is timed. */
export const CHROMIUM = process.env.CHROMIUM ?? onPath(...WHOLE_CHROMIUM, 'chromium-headless-shell');
/** The same engine with no window of its own to open for each test, which saves two fifths of their time. */
export const QUICK_CHROMIUM = process.env.CHROMIUM ?? onPath('chromium-headless-shell', ...WHOLE_CHROMIUM);
export const FIREFOX = process.env.FIREFOX ?? onPath('firefox-esr', 'firefox');
export const ENGINE = [PROGRAM, 'serve'];
export const OFFICIAL = [process.execPath, resolve('tests/wire/run-real.mjs')];
export const MODERN_META = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientCapabilities': {},
};

/** Never rejects for an exit code. */
export function run([command, ...args], { input, ...options } = {}) {
  return new Promise((done) => {
    const child = execFile(command, args, { maxBuffer: 2 ** 28, ...options }, (error, stdout, stderr) =>
      done({ code: error?.code ?? 0, stdout, stderr }),
    );
    child.stdin.on('error', () => {}).end(input);
  });
}

export async function freePort() {
  const probe = net.createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

export async function untilListening(port, child, pauseMs = 30) {
  while (child.exitCode === null) {
    const socket = net.connect(port, '127.0.0.1');
    if (
      await once(socket, 'connect').then(
        () => socket.destroy(),
        () => false,
      )
    )
      return;
    await sleep(pauseMs);
  }
  throw new Error('the server ended before it listened');
}

/** Serves a file over HTTP until the test ends. */
export async function serveHttp(t, [command, ...args], file, sdk) {
  const port = await freePort();
  const child = spawn(command, [...args, file, '--sdk', sdk, '--http', String(port)], { stdio: 'ignore' });
  t.after(() => child.kill());
  await untilListening(port, child);
  return { port, child, url: `http://127.0.0.1:${port}/mcp` };
}

/** A folder that lasts as long as the test, with these files in it. */
export function scratch(t, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'mcp-workbook-'));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}
