import {
  type AuthInfo,
  createMcpHandler,
  McpServer,
  OAuthError,
  OAuthErrorCode,
  requireBearerAuth,
  requireScopes,
} from '@modelcontextprotocol/server';
import { createRemoteJWKSet, jwtVerify } from 'jose';
import { z } from 'zod';

const { BREAK } = process.env;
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
    if (pathname === METADATA && BREAK !== 'metadata')
      return Response.json({
        resource:
          BREAK === 'resource' ? `${RESOURCE}/v2` : RESOURCE,
        authorization_servers: [ISSUER],
      });
    if (pathname !== '/mcp')
      return new Response('Not found', { status: 404 });
    const auth = await gate(request);
    if (auth instanceof Response)
      return BREAK === 'challenge'
        ? new Response('Please sign in', { status: 400 })
        : auth;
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
    'add_note',
    {
      description: 'Add a note',
      inputSchema: z.object({ text: z.string() }),
      scopeChallenge: requireScopes('write'),
    },
    async ({ text }) => say(`Added ${text}`),
  );
  return server;
}

const say = (text: string) => ({
  content: [{ type: 'text' as const, text }],
});
