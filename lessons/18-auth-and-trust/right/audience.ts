import { createHmac, timingSafeEqual } from 'node:crypto';
import {
  type AuthInfo,
  createMcpHandler,
  McpServer,
  OAuthError,
  OAuthErrorCode,
  requireBearerAuth,
} from '@modelcontextprotocol/server';

const RESOURCE = new URL('http://localhost:3000/mcp');

const gate = requireBearerAuth({ verifier: { verifyAccessToken } });

async function verifyAccessToken(token: string): Promise<AuthInfo> {
  const claims = claimsOf(token);
  // `nbf` means "not before". The gate checks the expiry, but not this.
  if (!claims?.sub || claims.nbf > Date.now() / 1000) {
    throw new OAuthError(OAuthErrorCode.InvalidToken, 'Bad token');
  }
  const audiences: unknown[] = Array.isArray(claims.aud) ? claims.aud : [claims.aud];
  if (!audiences.some((audience) => audience === RESOURCE.href)) {
    throw new OAuthError(OAuthErrorCode.InvalidToken, 'This token is for another service');
  }
  return {
    token,
    clientId: claims.client_id,
    scopes: claims.scope?.split(' ') ?? [],
    expiresAt: claims.exp,
    extra: { sub: claims.sub },
  };
}

// Nothing below needs to change.

const handler = createMcpHandler(createServer);

export default {
  async fetch(request: Request) {
    const auth = await gate(request);
    if (auth instanceof Response) return auth;
    return handler.fetch(request, { authInfo: auth });
  },
};

function createServer() {
  const server = new McpServer({ name: 'notes', version: '0.1.0' });
  server.registerTool('whoami', { description: 'Say who is calling' }, async (ctx) => {
    const auth = ctx.http?.authInfo;
    const text = auth ? `${auth.extra?.sub} may ${auth.scopes.join(', ')}` : 'Nobody';
    return { content: [{ type: 'text', text }] };
  });
  return server;
}

/** The token's claims, or undefined unless the pretend issuer signed it. */
function claimsOf(token: string) {
  const [head, body = '', signature = '', ...rest] = token.split('.');
  const hmac = createHmac('sha256', 'workbook-pretend-issuer-key');
  const wanted = Buffer.from(hmac.update(`${head}.${body}`).digest('base64url'));
  const given = Buffer.from(signature);
  if (rest.length > 0 || given.length !== wanted.length) return undefined;
  if (!timingSafeEqual(given, wanted)) return undefined;
  const claims = JSON.parse(Buffer.from(body, 'base64url').toString());
  return claims.iss === 'https://auth.example' ? claims : undefined;
}
