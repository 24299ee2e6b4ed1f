import {
  type AuthInfo,
  createMcpHandler,
  McpServer,
  OAuthError,
  OAuthErrorCode,
  requireBearerAuth,
} from '@modelcontextprotocol/server';
import { createRemoteJWKSet, jwtVerify } from 'jose';

const FILES = 'https://files.example';

/** `token` is the caller's, and the gate has verified it. */
async function listFiles(token: string) {
  const response = await fetch(FILES, {
    headers: { Authorization: `Bearer ${token}` },
  });
  return response.text();
}

// Nothing below needs to change.

/** Posts to the token endpoint, as this server. */
async function askIssuer(fields: Record<string, string>) {
  const response = await fetch(`${ISSUER}/token`, {
    method: 'POST',
    body: new URLSearchParams({
      ...fields,
      client_id: 'notes-server',
      client_secret: 'pretend-secret',
    }),
  });
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as { access_token: string };
}

const ISSUER = 'https://login.example';
const RESOURCE = 'http://localhost:3000/mcp';
const METADATA = '/.well-known/oauth-protected-resource/mcp';
const keys = createRemoteJWKSet(new URL('/jwks', ISSUER));

const handler = createMcpHandler(createServer);
const gate = requireBearerAuth({
  verifier: { verifyAccessToken },
  requiredScopes: ['read'],
  resourceMetadataUrl: new URL(METADATA, RESOURCE).href,
});

// Not ready to ship: it still needs the Host and Origin guards.
export default {
  async fetch(request: Request) {
    const { pathname } = new URL(request.url);
    if (pathname === METADATA)
      return Response.json({
        resource: RESOURCE,
        authorization_servers: [ISSUER],
      });
    if (pathname !== '/mcp')
      return new Response('Not found', { status: 404 });
    const auth = await gate(request);
    if (auth instanceof Response) return auth;
    return handler.fetch(request, { authInfo: auth });
  },
};

async function verifyAccessToken(
  token: string,
): Promise<AuthInfo> {
  try {
    const { payload } = await jwtVerify(token, keys, {
      issuer: ISSUER,
      audience: RESOURCE,
      algorithms: ['ES256'],
    });
    return {
      token,
      clientId: String(payload.client_id),
      scopes: String(payload.scope ?? '').split(' '),
      expiresAt: payload.exp,
      extra: { sub: payload.sub },
    };
  } catch (error) {
    const { message } = error as Error;
    throw new OAuthError(OAuthErrorCode.InvalidToken, message);
  }
}

function createServer() {
  const server = new McpServer({
    name: 'notes',
    version: '0.1.0',
  });
  server.registerTool(
    'list_notes',
    { description: "List the user's notes" },
    async (ctx) => {
      const user = ctx.http?.authInfo?.extra?.sub;
      return say(`Notes of ${user}: Buy milk`);
    },
  );
  server.registerTool(
    'list_files',
    { description: "List the user's files" },
    async (ctx) =>
      say(await listFiles(ctx.http!.authInfo!.token)),
  );
  return server;
}

const say = (text: string) => ({
  content: [{ type: 'text' as const, text }],
});
