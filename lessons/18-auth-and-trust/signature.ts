import { createHmac, timingSafeEqual } from 'node:crypto';
import {
  type AuthInfo,
  createMcpHandler,
  McpServer,
  OAuthError,
  OAuthErrorCode,
  requireBearerAuth,
} from '@modelcontextprotocol/server';

const ISSUER = 'https://auth.example';
const KEY = 'workbook-pretend-issuer-key';

/**
 * The token's claims, or undefined unless the pretend issuer
 * signed it.
 */
function claimsOf(token: string) {
  // This reads the claims. It proves nothing about them.
  const [, body = ''] = token.split('.');
  return JSON.parse(Buffer.from(body, 'base64url').toString());
}

// Nothing below needs to change.

async function verifyAccessToken(
  token: string,
): Promise<AuthInfo> {
  const claims = claimsOf(token);
  // `nbf` means "not before".
  // The gate checks the expiry, but not this.
  if (!claims?.sub || claims.nbf > Date.now() / 1000) {
    throw new OAuthError(
      OAuthErrorCode.InvalidToken,
      'Bad token',
    );
  }
  return {
    token,
    clientId: claims.client_id,
    scopes: claims.scope?.split(' ') ?? [],
    expiresAt: claims.exp,
    extra: { sub: claims.sub },
  };
}

const handler = createMcpHandler(createServer);
const gate = requireBearerAuth({
  verifier: { verifyAccessToken },
});

// Not ready to ship: it still needs the Host and Origin guards,
// and an audience check.
export default {
  async fetch(request: Request) {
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
    'whoami',
    { description: 'Say who is calling' },
    async (ctx) => {
      const auth = ctx.http?.authInfo;
      const text = auth
        ? `${auth.extra?.sub} may ${auth.scopes.join(', ')}`
        : 'Nobody';
      return { content: [{ type: 'text', text }] };
    },
  );
  return server;
}
