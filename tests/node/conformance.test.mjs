import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ENGINE, run, serveHttp, TEST_CLIENT } from './support.mjs';

const SUITE = [process.execPath, 'node_modules/@modelcontextprotocol/conformance/dist/index.js'];

async function required(revision, role) {
  const { stdout } = await run([...SUITE, 'list', '--requirements', revision]);
  const section = stdout.split(`${role} scenarios`)[1].split('\n\n')[0];
  return [...section.matchAll(/^ {2}- (\S+)/gm)].map(([, name]) => name);
}

const passedOf = (names, report) =>
  names.filter((name) => new RegExp(`✓ ${name}: [1-9]\\d* passed, 0 failed`).test(report));

for (const [revision, file, sdk, servers, clients] of [
  ['2026-07-28', 'server.ts', 'v2', 37, 32],
  ['2025-11-25', 'server-v1.ts', 'v1', 30, 18],
]) {
  test(`the server passes the ${servers} required scenarios of ${revision}`, async (t) => {
    const { url } = await serveHttp(t, ENGINE, `tests/conformance/${file}`, sdk);
    const { code, stdout } = await run([...SUITE, 'server', '--url', url, '--requirements', revision]);
    const names = await required(revision, 'Server');
    const passed = passedOf(names, stdout);
    assert.deepEqual(passed, names, stdout.slice(-6000));
    assert.deepEqual([code, passed.length], [0, servers]);
  });

  test(`the client passes the ${clients} required scenarios of ${revision}, those of OAuth among them`, async () => {
    const { code, stdout } = await run([...SUITE, 'client', '--command', TEST_CLIENT, '--requirements', revision]);
    const names = await required(revision, 'Client');
    assert.deepEqual(passedOf(names, stdout), names, stdout.slice(-6000));
    assert.deepEqual([code, names.length], [0, clients]);
  });
}
