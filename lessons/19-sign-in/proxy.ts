import { createHash, randomUUID } from 'node:crypto';
import {
  createMcpHandler,
  McpServer,
} from '@modelcontextprotocol/server';

/** One sign-in, from /authorize to /token. */
type SignIn = {
  browser: string; // A random id, from this proxy's cookie
  clientId: string;
  clientName: string;
  redirectUri: string;
  challenge: string;
  state?: string;
};

/** A client has sent a browser to /authorize. */
function onAuthorize(signIn: SignIn): Response {
  // consentPage(signIn) would ask the user first.
  return sendToIssuer(signIn);
}

/** The user has pressed Allow on consentPage. */
function onAllow(signIn: SignIn): Response {
  return sendToIssuer(signIn);
}

// Nothing below needs to change. It is cut down to show the
// attack: it has no metadata, guards, scopes or expiry.

type Fields = Record<string, string>;
const ISSUER = 'https://login.example';
const FILES = 'https://files.example';
// All the proxy's clients share this identity at the issuer.
const STATIC = {
  client_id: 'notes-server',
  redirect_uri: 'http://localhost:3000/callback',
  resource: FILES,
};

const clients = new Map<string, any>();
const tickets = new Map<string, SignIn>();
const states = new Map<string, SignIn & { verifier: string }>();
const codes = new Map<string, SignIn & { apiToken: string }>();
const apiTokens = new Map<string, string>();

function authorize(query: Fields, browser: string) {
  const client = clients.get(query.client_id);
  if (!client?.redirect_uris.includes(query.redirect_uri))
    return refuse('invalid_request');
  return onAuthorize({
    browser,
    clientId: query.client_id,
    clientName: client.client_name,
    redirectUri: query.redirect_uri,
    challenge: query.code_challenge,
    state: query.state,
  });
}

function consentPage(signIn: SignIn) {
  const ticket = randomUUID();
  tickets.set(ticket, signIn);
  const who = `${signIn.clientName} at ${signIn.redirectUri}`;
  const html = `<h1>Let ${escape(who)} read your files?</h1>
<form method="post" action="/consent">
  <input type="hidden" name="ticket" value="${ticket}">
  <button>Allow</button>
</form>`;
  return new Response(html, {
    headers: {
      'Content-Type': 'text/html',
      'X-Frame-Options': 'DENY',
    },
  });
}

function consent(form: Fields, browser: string) {
  const signIn = take(tickets, form.ticket);
  if (signIn?.browser !== browser) return refuse('access_denied');
  return onAllow(signIn);
}

function sendToIssuer(signIn: SignIn) {
  const state = randomUUID();
  const verifier = randomUUID() + randomUUID();
  states.set(state, { ...signIn, verifier });
  return redirect(`${ISSUER}/authorize`, {
    ...STATIC,
    response_type: 'code',
    state,
    code_challenge: sha256(verifier),
    code_challenge_method: 'S256',
  });
}

async function callback(query: Fields, browser: string) {
  const signIn = take(states, query.state);
  if (signIn?.browser !== browser || query.iss !== ISSUER)
    return refuse('access_denied');
  const response = await fetch(`${ISSUER}/token`, {
    method: 'POST',
    body: new URLSearchParams({
      ...STATIC,
      client_secret: 'pretend-secret',
      grant_type: 'authorization_code',
      code: query.code,
      code_verifier: signIn.verifier,
    }),
  });
  if (!response.ok) return refuse('access_denied');
  const { access_token } = (await response.json()) as Fields;
  const code = randomUUID();
  codes.set(code, { ...signIn, apiToken: access_token });
  const { redirectUri, state } = signIn;
  return redirect(redirectUri, { code, ...(state && { state }) });
}

function token(form: Fields) {
  const signIn = take(codes, form.code);
  if (
    signIn?.challenge !== sha256(form.code_verifier) ||
    signIn.clientId !== form.client_id
  )
    return refuse('invalid_grant');
  const access_token = randomUUID();
  apiTokens.set(`Bearer ${access_token}`, signIn.apiToken);
  return Response.json({ access_token, token_type: 'Bearer' });
}

function mcp(request: Request) {
  const header = request.headers.get('Authorization') ?? '';
  const apiToken = apiTokens.get(header);
  if (!apiToken) return refuse('invalid_token', 401);
  const headers = { Authorization: `Bearer ${apiToken}` };
  return createMcpHandler(() => {
    const server = new McpServer({
      name: 'files',
      version: '0.1.0',
    });
    server.registerTool('list_files', {}, async () => {
      const text = await (await fetch(FILES, { headers })).text();
      return { content: [{ type: 'text', text }] };
    });
    return server;
  }).fetch(request);
}

async function route(request: Request, browser: string) {
  const { pathname, search } = new URL(request.url);
  if (pathname === '/mcp') return mcp(request);
  const body = await request.text();
  if (pathname === '/register') {
    const client_id = randomUUID();
    const client = { ...JSON.parse(body), client_id };
    clients.set(client_id, client);
    return Response.json(client, { status: 201 });
  }
  const fields = Object.fromEntries(
    new URLSearchParams(body || search),
  );
  if (pathname === '/authorize')
    return authorize(fields, browser);
  if (pathname === '/consent') return consent(fields, browser);
  if (pathname === '/callback') return callback(fields, browser);
  if (pathname === '/token') return token(fields);
  return new Response('Not found', { status: 404 });
}

export default {
  async fetch(request: Request) {
    const cookie = request.headers.get('Cookie');
    const known = cookie?.match(/browser=([\w-]+)/)?.[1];
    const browser = known ?? randomUUID();
    const response = await route(request, browser);
    if (known || !request.url.includes('/authorize'))
      return response;
    return new Response(response.body, {
      status: response.status,
      headers: {
        ...Object.fromEntries(response.headers),
        'Set-Cookie': `browser=${browser}; HttpOnly; SameSite=Lax`,
      },
    });
  },
};

function take<T>(map: Map<string, T>, key: string) {
  const value = map.get(key);
  map.delete(key);
  return value;
}

function redirect(to: string, fields: Fields) {
  const url = new URL(to);
  for (const [name, value] of Object.entries(fields))
    url.searchParams.set(name, value);
  return new Response(null, {
    status: 303,
    headers: { Location: url.href },
  });
}

const refuse = (error: string, status = 400) =>
  Response.json({ error }, { status });
const sha256 = (text = '') =>
  createHash('sha256').update(text).digest('base64url');
const escape = (text: string) =>
  text.replace(/[&<>"]/g, (c) => `&#${c.charCodeAt(0)};`);
