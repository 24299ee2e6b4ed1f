import {
  type AuthInfo,
  createMcpHandler,
  McpServer,
  OAuthError,
  OAuthErrorCode,
  requireBearerAuth,
} from '@modelcontextprotocol/server';
import {
  createRemoteJWKSet,
  decodeJwt,
  type JWTPayload,
  jwtVerify,
} from 'jose';

const ISSUER = 'https://login.example';
const RESOURCE = 'http://localhost:3000/mcp';

async function verifyAccessToken(token: string) {
  // This reads the claims, and checks nothing.
  const payload = decodeJwt(token);
  return describe(token, payload);
}

// Nothing below needs to change.

function describe(token: string, claims: JWTPayload): AuthInfo {
  return {
    token,
    clientId: String(claims.client_id),
    scopes: String(claims.scope ?? '').split(' '),
    expiresAt: claims.exp,
    extra: { sub: claims.sub },
  };
}

const METADATA = '/.well-known/oauth-protected-resource/mcp';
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
  return server;
}

const say = (text: string) => ({
  content: [{ type: 'text' as const, text }],
});
