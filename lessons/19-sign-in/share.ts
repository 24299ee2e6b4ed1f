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

function createServer() {
  const server = new McpServer({
    name: 'notes',
    version: '0.1.0',
  });
  server.registerTool(
    'add_note',
    {
      description: 'Add a note, and perhaps share it',
      inputSchema: z.object({
        text: z.string(),
        share: z.boolean().optional(),
      }),
    },
    async ({ text, share }, ctx) => {
      const held = ctx.http?.authInfo?.scopes ?? [];
      if (!held.includes('write'))
        return { ...say('Not allowed'), isError: true };
      return say(`${share ? 'Shared' : 'Added'} ${text}`);
    },
  );
  return server;
}

// Nothing below needs to change.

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

const say = (text: string) => ({
  content: [{ type: 'text' as const, text }],
});
