// `../remote.rs` exports the project, and runs this with PROJECT and WORKBOOK_PROGRAM set.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { after, test } from 'node:test';
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from '@modelcontextprotocol/client';
import { generateKeyPair } from 'jose';
import { freePort, run, untilListening } from '../../node/support.mjs';
import { signInAs, startIssuer } from './issuer.mjs';

const { PROJECT, WORKBOOK_PROGRAM } = process.env;
const [, ...ARGUMENTS] = JSON.parse(readFileSync(join(PROJECT, 'package.json'), 'utf8')).scripts.remote.split(' ');
const optionsFor = (settings) => ({ cwd: PROJECT, env: { ...process.env, ...settings } });

async function startRemote(settings) {
  const port = await freePort();
  const child = spawn(process.execPath, ARGUMENTS, optionsFor({ PORT: port, ...settings }));
  after(() => child.kill('SIGKILL'));
  await untilListening(port, child);
  return { child, url: `http://127.0.0.1:${port}/mcp` };
}

const issuer = await startIssuer();
after(issuer.close);
const { url } = await startRemote({ ISSUER: issuer.url, SCOPES: 'read', ALLOWED_ORIGINS: 'https://app.example' });

/** Not through `fetch`, which would not send another Host. */
async function call(address, name, headers) {
  const types = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const request = http.request(address, { method: 'POST', headers: { ...types, ...headers }, agent: false });
  request.end(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name } }));
  const [response] = await once(request, 'response');
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

/** Runs the program, and signs in at each address that it prints. */
async function runSigningIn(args, choice) {
  const child = spawn(WORKBOOK_PROGRAM, [...args, '--sign-in', '--no-open', '--callback-port', '0']);
  const outcome = { visits: 0, stderr: '' };
  createInterface({ input: child.stderr }).on('line', async (line) => {
    outcome.stderr += line;
    if (!line.startsWith('Sign in at ')) return;
    outcome.visits++;
    const callback = await signInAs('ada', line.split(' ').at(-1), choice);
    outcome.forged = (await fetch(new URL('?code=stolen&state=guessed', callback))).status;
    await fetch(callback).catch(() => {});
  });
  const [stdout, [code]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  return { ...outcome, stdout, code };
}

test('it refuses to serve beyond loopback without an issuer', async () => {
  for (const settings of [
    { HOST: '0.0.0.0' },
    { PUBLIC_URL: 'https://mcp.example/mcp' },
    { HOST: '::', ISSUER: ' ' },
  ]) {
    const { code, stderr } = await run([process.execPath, ...ARGUMENTS], optionsFor(settings));
    assert.deepEqual([code, stderr.includes('Set ISSUER')], [1, true], stderr);
  }
});

test('the official client signs in, and its user reaches the tool', async () => {
  const kept = {};
  const authProvider = {
    redirectUrl: 'http://127.0.0.1:1/callback',
    clientMetadata: { redirect_uris: ['http://127.0.0.1:1/callback'], token_endpoint_auth_method: 'none' },
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
    redirectToAuthorization: async (address) => void (kept.callback = await signInAs('grace', address)),
  };
  const connect = async (transport) => {
    const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: 'auto' } });
    await client.connect(transport);
    return client;
  };
  const first = new StreamableHTTPClientTransport(new URL(url), { authProvider });
  await assert.rejects(connect(first), UnauthorizedError);
  await first.finishAuth(kept.callback.searchParams);
  const client = await connect(new StreamableHTTPClientTransport(new URL(url), { authProvider }));
  assert.match((await client.callTool({ name: 'whoami' })).content[0].text, /^grace ey/);
  await client.close();
});

test('it takes only a token of its issuer, for itself, with its scopes', async () => {
  const statusFor = async (claims, key) =>
    (await call(url, 'whoami', { authorization: `Bearer ${await issuer.sign({ aud: url, ...claims }, key)}` })).status;
  assert.equal(await statusFor({}), 200);
  for (const claims of [
    { aud: `${url}2` },
    { aud: undefined },
    { iss: `${issuer.url}/` },
    { exp: 1 },
    { exp: undefined },
  ])
    assert.equal(await statusFor(claims), 401, JSON.stringify(claims));
  assert.equal(await statusFor({}, (await generateKeyPair('RS256')).privateKey), 401);
  assert.equal(await statusFor({ scope: 'reader' }), 403);
});

test('it checks Host and Origin, and lets an allowed page read its 401', async () => {
  assert.equal((await call(url, 'whoami', { host: 'evil.example' })).status, 403);
  assert.equal((await call(url, 'whoami', { origin: 'https://app.example.evil.example' })).status, 403);
  const { status, headers } = await call(url, 'whoami', { origin: 'https://app.example' });
  assert.deepEqual([status, headers['access-control-allow-origin']], [401, 'https://app.example']);
  assert.match(headers['access-control-expose-headers'], /WWW-Authenticate/);
});

test('it finishes an open call after SIGTERM, and then ends', async () => {
  const { child, url: own } = await startRemote({});
  const reply = call(own, 'outlast');
  for await (const line of createInterface({ input: child.stderr })) if (line.includes('has begun')) break;
  const exit = once(child, 'exit');
  child.kill();
  assert.match((await reply).body, /finished/);
  assert.deepEqual(await exit, [0, null]);
});

test('doctor follows its discovery chain without signing in', async () => {
  const before = issuer.grants.length;
  const { code, stdout } = await run([WORKBOOK_PROGRAM, 'doctor', url]);
  assert.equal(code, 3, stdout);
  assert.ok(stdout.includes(`leads to the issuer \`${issuer.url}\``), stdout);
  assert.equal(issuer.grants.length, before);
});

test('doctor signs in, steps up, and never shows the token', async () => {
  const { code, stdout, visits, forged } = await runSigningIn([
    'doctor',
    url,
    '--masked',
    '--call=whoami',
    '--call=write',
  ]);
  assert.deepEqual({ code, visits, forged }, { code: 0, visits: 2, forged: 400 }, stdout);
  assert.match(stdout, /"text":"ada [^]*"text":"written"/);
  assert.doesNotMatch(stdout, /eyJ/);
  assert.equal((await runSigningIn(['doctor', url])).code, 0);
});

test('a user who declines is asked once, and told so', async () => {
  for (const command of ['doctor', 'inspect']) {
    const { code, stderr, visits } = await runSigningIn([command, url], { agrees: false });
    assert.deepEqual({ code, visits }, { code: 2, visits: 1 }, stderr);
    assert.match(stderr, /Could not sign in: the issuer answered `access_denied`/);
  }
});
