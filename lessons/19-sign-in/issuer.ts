// A pretend issuer, to read and not to deploy. It enforces
// each step, but it has no login form: it believes a cookie
// that names the user.
import {
  base64url,
  exportJWK,
  generateKeyPair,
  jwtVerify,
  SignJWT,
} from 'jose';

const { BREAK } = process.env;
const ISSUER = 'https://login.example';
const NOTES = 'http://localhost:3000/mcp';
const RESOURCES = [NOTES, 'https://files.example'];
const SCOPES = ['read', 'write', 'share'];
const EXCHANGE =
  'urn:ietf:params:oauth:grant-type:token-exchange';
const ACCESS_TOKEN =
  'urn:ietf:params:oauth:token-type:access_token';

type Fields = Record<string, string>;
type Client = {
  client_name: string;
  redirect_uris: string[];
  secret?: string;
};

const clients = new Map<string, Client>();
const waiting = new Map<string, Fields>(); // For consent
const codes = new Map<string, Fields>();
const refreshTokens = new Map<string, Fields>();
const approved = new Set<string>();
const keys = await generateKeyPair('ES256');

// The one client that is registered in advance.
clients.set('notes-server', {
  client_name: 'Notes server',
  redirect_uris: ['http://localhost:3000/callback'],
  secret: 'pretend-secret',
});

// 1. Discovery

function metadata() {
  return Response.json({
    issuer: BREAK === 'issuer' ? 'https://other.example' : ISSUER,
    authorization_endpoint: `${ISSUER}/authorize`,
    token_endpoint: `${ISSUER}/token`,
    jwks_uri: `${ISSUER}/jwks`,
    registration_endpoint:
      BREAK === 'registration' ? undefined : `${ISSUER}/register`,
    client_id_metadata_document_supported:
      BREAK !== 'no-documents' && BREAK !== 'registration',
    response_types_supported: ['code'],
    grant_types_supported: [
      'authorization_code',
      'refresh_token',
      EXCHANGE,
    ],
    token_endpoint_auth_methods_supported: [
      'none',
      'client_secret_post',
    ],
    code_challenge_methods_supported:
      BREAK === 'no-pkce'
        ? undefined
        : [BREAK === 'pkce' ? 'plain' : 'S256'],
    authorization_response_iss_parameter_supported: true,
  });
}

async function jwks() {
  const key = await exportJWK(keys.publicKey);
  return Response.json({ keys: [{ ...key, kid: 'key-1' }] });
}

// 2. Who is the client?

async function register(request: Request) {
  const client = clientIn(await request.json());
  if (!client)
    return refuse('invalid_client_metadata', 'Bad name or URIs');
  const client_id = crypto.randomUUID();
  clients.set(client_id, client);
  return Response.json(
    { client_id, ...client, token_endpoint_auth_method: 'none' },
    { status: 201 },
  );
}

async function findClient(id = '') {
  if (!id.startsWith('https://')) return clients.get(id);
  // A stranger chose this URL. A real issuer must keep the
  // request away from its own private network.
  const document: any = await fetch(id)
    .then((response) => response.json())
    .catch(() => undefined);
  return document?.client_id === id
    ? clientIn(document)
    : undefined;
}

function clientIn(json: any): Client | undefined {
  const { client_name, redirect_uris } = json ?? {};
  if (typeof client_name !== 'string') return undefined;
  if (!Array.isArray(redirect_uris)) return undefined;
  return { client_name, redirect_uris };
}

// 3. Consent

async function authorize(request: Request) {
  const query = new URL(request.url).searchParams;
  const asked: Fields = {
    ...Object.fromEntries(query),
    user: userOf(request),
  };
  if (!asked.user) return page('<p>Log in first</p>', 401);

  // Never redirect to an address that is not the client's.
  const client = await findClient(asked.client_id);
  if (!client) return page('<p>Unknown client</p>', 400);
  if (!client.redirect_uris.includes(asked.redirect_uri))
    return page('<p>Unregistered redirect_uri</p>', 400);

  asked.scope ??= 'read';
  if (asked.response_type !== 'code')
    return sendBack(asked, {
      error: 'unsupported_response_type',
    });
  if (
    !asked.code_challenge ||
    asked.code_challenge_method !== 'S256'
  )
    return sendBack(asked, { error: 'invalid_request' });
  if (!RESOURCES.includes(asked.resource))
    return sendBack(asked, { error: 'invalid_target' });
  if (!asked.scope.split(' ').every((s) => SCOPES.includes(s)))
    return sendBack(asked, { error: 'invalid_scope' });

  // A client with a secret can prove who it is, so the user
  // is asked about it only once.
  if (client.secret && approved.has(approval(asked)))
    return sendCode(asked);

  const ticket = crypto.randomUUID();
  waiting.set(ticket, asked);
  const { hostname } = new URL(asked.redirect_uri);
  return page(`<h1>Allow ${escape(client.client_name)}?</h1>
<p>It asks to ${asked.scope} at ${asked.resource}.</p>
<p>You will be sent to ${escape(hostname)}.</p>
<form method="post" action="/consent">
  <input type="hidden" name="ticket" value="${ticket}">
  <button name="answer" value="allow">Allow</button>
  <button name="answer" value="deny">Deny</button>
</form>`);
}

async function consent(request: Request) {
  const { ticket, answer } = await formOf(request);
  const asked = waiting.get(ticket);
  if (asked?.user !== userOf(request))
    return page('<p>This form is not yours</p>', 400);
  waiting.delete(ticket);
  if (answer !== 'allow')
    return sendBack(asked, { error: 'access_denied' });
  approved.add(approval(asked));
  return sendCode(asked);
}

function sendCode(asked: Fields) {
  const code = crypto.randomUUID();
  codes.set(code, { ...asked, until: `${now() + 60}` });
  return sendBack(asked, { code });
}

function sendBack(asked: Fields, answer: Fields) {
  const url = new URL(asked.redirect_uri);
  const fields = { ...answer, state: asked.state, iss: ISSUER };
  for (const [name, value] of Object.entries(fields))
    if (value) url.searchParams.set(name, value);
  return new Response(null, {
    status: 303,
    headers: { Location: url.href },
  });
}

// 4. Tokens

async function token(request: Request) {
  const form = await formOf(request);
  const secret = clients.get(form.client_id)?.secret;
  if (secret !== form.client_secret)
    return refuse('invalid_client', 'Wrong client secret');
  if (form.grant_type === 'authorization_code')
    return redeem(form);
  if (form.grant_type === 'refresh_token') return refresh(form);
  if (form.grant_type === EXCHANGE && secret)
    return exchange(form);
  return refuse('unsupported_grant_type', 'Unknown grant_type');
}

async function redeem(form: Fields) {
  const hash = await sha256(form.code_verifier);
  const grant = codes.get(form.code);
  if (!grant || Number(grant.until) < now())
    return refuse('invalid_grant', 'Used or unknown code');
  for (const name of ['client_id', 'redirect_uri', 'resource'])
    if (form[name] !== grant[name])
      return refuse('invalid_grant', `Wrong ${name}`);
  if (hash !== grant.code_challenge)
    return refuse('invalid_grant', 'PKCE verification failed');
  codes.delete(form.code);
  return issue(grant);
}

async function refresh(form: Fields) {
  if (BREAK === 'refresh') refreshTokens.clear();
  const grant = refreshTokens.get(form.refresh_token);
  if (!grant || grant.client_id !== form.client_id)
    return refuse('invalid_grant', 'Refresh token is not valid');
  if (form.resource !== grant.resource)
    return refuse('invalid_target', 'Wrong resource');
  refreshTokens.delete(form.refresh_token); // Rotation
  return issue(grant);
}

async function issue(grant: Fields) {
  const scope = BREAK === 'step-up' ? 'read' : grant.scope;
  const aud = BREAK === 'audience' ? ISSUER : grant.resource;
  const { user: sub, client_id } = grant;
  const refresh_token = crypto.randomUUID();
  refreshTokens.set(refresh_token, grant);
  const claims = { sub, aud, client_id, scope };
  return tokens(await sign(claims, BREAK === 'keys'), {
    scope,
    refresh_token,
  });
}

/** Swaps a token for the notes server for another one. */
async function exchange(form: Fields) {
  const given = await jwtVerify(
    form.subject_token,
    keys.publicKey,
    { audience: NOTES },
  ).catch(() => undefined);
  if (!given || form.subject_token_type !== ACCESS_TOKEN)
    return refuse('invalid_request', 'Bad subject token');
  if (!RESOURCES.includes(form.resource))
    return refuse('invalid_target', 'Unknown resource');
  const { resource: aud, client_id } = form;
  const { sub, scope } = given.payload;
  return tokens(await sign({ sub, aud, client_id, scope }), {
    issued_token_type: ACCESS_TOKEN,
  });
}

async function sign(claims: object, withWrongKey = false) {
  const pair = withWrongKey
    ? await generateKeyPair('ES256')
    : keys;
  const jti = crypto.randomUUID();
  const usual = { iss: ISSUER, iat: now(), exp: now() + 600 };
  return new SignJWT({ ...usual, jti, ...claims })
    .setProtectedHeader({ alg: 'ES256', kid: 'key-1' })
    .sign(pair.privateKey);
}

/** A back door for this lesson's checks. It signs anything. */
async function testToken(request: Request) {
  const { forged, ...claims } = (await request.json()) as any;
  const usual = {
    sub: 'ada',
    aud: NOTES,
    client_id: 'test',
    scope: 'read',
  };
  return new Response(
    await sign({ ...usual, ...claims }, forged),
  );
}

// Plumbing

const routes: Record<
  string,
  (request: Request) => Response | Promise<Response>
> = {
  'GET /.well-known/oauth-authorization-server': metadata,
  'GET /jwks': jwks,
  'POST /register': register,
  'GET /authorize': authorize,
  'POST /consent': consent,
  'POST /token': token,
  'POST /test-token': testToken,
};

export default {
  fetch(request: Request) {
    const { pathname } = new URL(request.url);
    const route = routes[`${request.method} ${pathname}`];
    return route?.(request) ?? page('<p>Not found</p>', 404);
  },
};

const now = () => Math.floor(Date.now() / 1000);

const approval = (asked: Fields) =>
  [
    asked.user,
    asked.client_id,
    asked.resource,
    asked.scope,
  ].join();

const userOf = (request: Request) =>
  request.headers.get('Cookie')?.match(/user=(\w+)/)?.[1] ?? '';

const formOf = async (request: Request) =>
  Object.fromEntries(new URLSearchParams(await request.text()));

const escape = (text: string) =>
  text.replace(/[&<>"]/g, (c) => `&#${c.charCodeAt(0)};`);

const page = (html: string, status = 200) =>
  new Response(html, {
    status,
    headers: {
      'Content-Type': 'text/html',
      'X-Frame-Options': 'DENY',
    },
  });

const refuse = (error: string, error_description: string) =>
  Response.json({ error, error_description }, { status: 400 });

const tokens = (access_token: string, more: Fields) =>
  Response.json(
    {
      access_token,
      token_type: 'Bearer',
      expires_in: 600,
      ...more,
    },
    { headers: { 'Cache-Control': 'no-store' } },
  );

async function sha256(text = '') {
  const bytes = new TextEncoder().encode(text);
  const hash = await crypto.subtle.digest('SHA-256', bytes);
  return base64url.encode(new Uint8Array(hash));
}
