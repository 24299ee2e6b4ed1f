// `doctor` and its sign-in, on a server whose way to its issuer has one fault at a time.
// tests/export/remote has a real issuer, and the conformance suite has the rest of the flow.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { PROGRAM, run } from './support.mjs';

/** `alter` changes the sound site. A token is good for `usesOfToken` requests. */
async function startSite(t, alter = () => {}) {
  const listener = http.createServer().listen(0, '127.0.0.1');
  t.after(() => listener.close().closeAllConnections());
  await once(listener, 'listening');
  const origin = `http://127.0.0.1:${listener.address().port}`;
  const site = {
    url: `${origin}/mcp`,
    asked: [],
    usesOfToken: Infinity,
    challenge: `Bearer resource_metadata="${origin}/resource"`,
    resource: { resource: `${origin}/mcp`, authorization_servers: [`${origin}/issuer`] },
    issuer: {
      issuer: `${origin}/issuer`,
      authorization_endpoint: `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      registration_endpoint: `${origin}/register`,
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
    },
  };
  alter(site);
  const handler = createMcpHandler(
    () => new McpServer({ name: 'site', version: '1' }, { capabilities: { tools: {} } }),
  );
  let [token, usesLeft] = [undefined, 0];
  const json = (body) => (body ? Response.json(body) : new Response(null, { status: 404 }));
  async function answer(request) {
    const { pathname, searchParams } = new URL(request.url);
    site.asked.push(pathname);
    if (pathname === '/resource') return json(site.resource);
    if (pathname === '/.well-known/oauth-authorization-server/issuer') return json(site.issuer);
    if (pathname === '/register') return json({ ...(await request.json()), client_id: 'registered' });
    if (pathname === '/authorize')
      return Response.redirect(`${searchParams.get('redirect_uri')}?code=code&state=${searchParams.get('state')}`);
    if (pathname === '/token') {
      [token, usesLeft] = [crypto.randomUUID(), site.usesOfToken];
      return json({ access_token: token, token_type: 'Bearer', refresh_token: 'again' });
    }
    if (pathname !== '/mcp') return json(undefined);
    if (request.headers.get('authorization') === `Bearer ${token}` && usesLeft-- > 0 && !request.headers.has('origin'))
      return handler.fetch(request);
    if (request.headers.has('origin')) return new Response(null, { status: 403 });
    return new Response(null, { status: 401, headers: { 'WWW-Authenticate': site.challenge } });
  }
  listener.on('request', toNodeHandler({ fetch: answer }));
  return site;
}

async function signIn({ url }) {
  const child = spawn(PROGRAM, ['doctor', url, '--sign-in', '--no-open', '--callback-port', '0']);
  let stderr = '';
  createInterface({ input: child.stderr }).on('line', (line) => {
    stderr += line;
    if (line.startsWith('Sign in at ')) fetch(line.split(' ').at(-1)).catch(() => {});
  });
  const [stdout, [code]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  return { code, stdout, stderr };
}

const count = (site, path) => site.asked.filter((asked) => asked === path).length;

for (const [name, alter, code, words] of [
  ['no fault', () => {}, 3, /leads to the issuer .* takes dynamic registration/],
  ['missing metadata', (site) => delete site.resource, 1, /\/resource/],
  ['another resource', (site) => (site.resource.resource = 'https://other.example/mcp'), 1, /other\.example/],
  ['no issuer named', (site) => delete site.resource.authorization_servers, 1, /\/resource/],
  ["no issuer's metadata", (site) => delete site.issuer, 1, /none published usable metadata/],
  ['another issuer', (site) => (site.issuer.issuer += '/other'), 1, /issuer\/other/],
  ['no PKCE', (site) => delete site.issuer.code_challenge_methods_supported, 1, /S256/],
  ['plain HTTP', (site) => (site.issuer.token_endpoint = 'http://login.example/token'), 1, /login\.example/],
  ['no registration', (site) => delete site.issuer.registration_endpoint, 3, /registered by hand/],
  ['a plain API key', (site) => (site.challenge = 'Bearer'), 3, /publishes no OAuth metadata/],
]) {
  test(`doctor follows a discovery chain with ${name}`, async (t) => {
    const site = await startSite(t, alter);
    const outcome = await run([PROGRAM, 'doctor', site.url]);
    assert.match(outcome.stdout, words);
    assert.equal(outcome.code, code, outcome.stdout);
    assert.equal(count(site, '/register') + count(site, '/authorize'), 0);
  });
}

test('a token that stops working is refreshed, and the user is asked only once', async (t) => {
  const site = await startSite(t, (sound) => (sound.usesOfToken = 3));
  const { code, stdout } = await signIn(site);
  assert.equal(code, 0, stdout);
  assert.deepEqual([count(site, '/authorize'), count(site, '/token') > 1], [1, true]);
});

test('a server that refuses every token is a fault, after one sign-in', async (t) => {
  const site = await startSite(t, (sound) => (sound.usesOfToken = 0));
  const { code, stdout } = await signIn(site);
  assert.deepEqual([code, count(site, '/authorize')], [1, 1]);
  assert.match(stdout, /refuses the token of the issuer that it names/);
});

test('no browser is sent to an address that is not HTTPS', async (t) => {
  const site = await startSite(t, (sound) => (sound.issuer.authorization_endpoint = 'file:///nowhere'));
  const { code, stderr } = await signIn(site);
  assert.equal(code, 2);
  assert.doesNotMatch(stderr, /Sign in at/);
});

test('a sign-in is refused where its token could not be used safely', async () => {
  for (const [args, words] of [
    [['http://mcp.invalid/mcp'], /needs HTTPS/],
    [['http://127.0.0.1:1/mcp', '--header', 'Authorization: Bearer x'], /either --sign-in or/],
    [['--', 'true'], /needs a URL/],
  ]) {
    const { code, stderr } = await run([PROGRAM, 'doctor', '--sign-in', ...args]);
    assert.equal(code, 2);
    assert.match(stderr, words);
  }
});
