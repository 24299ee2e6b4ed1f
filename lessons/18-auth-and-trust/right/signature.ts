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

const bytes = (text: string) => new TextEncoder().encode(text);
const decoded = (part: string) => JSON.parse(Buffer.from(part, 'base64url').toString('utf8'));

/** The token's claims, or undefined unless the pretend issuer signed it. */
function claimsOf(token: string) {
  const match = /^(([\w-]+)\.([\w-]+))\.([\w-]{43})$/.exec(token);
  if (!match) return undefined;
  const [, signed = '', header = '', payload = '', signature = ''] = match;
  try {
    if (decoded(header).alg !== 'HS256') return undefined;
    const expected = createHmac('sha256', KEY).update(signed).digest('base64url');
    if (!timingSafeEqual(bytes(expected), bytes(signature))) return undefined;
    const claims = decoded(payload);
    return claims.iss === ISSUER ? claims : undefined;
  } catch {
    return undefined;
  }
}

// Nothing below needs to change.

async function verifyAccessToken(token: string): Promise<AuthInfo> {
  const claims = claimsOf(token);
  // `nbf` means "not before". The gate checks the expiry, but not this.
  if (!claims?.sub || claims.nbf > Date.now() / 1000) {
    throw new OAuthError(OAuthErrorCode.InvalidToken, 'Bad token');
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
const gate = requireBearerAuth({ verifier: { verifyAccessToken } });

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
