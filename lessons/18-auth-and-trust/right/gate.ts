import { createHmac, timingSafeEqual } from 'node:crypto';
import {
  type AuthInfo,
  createMcpHandler,
  McpServer,
  OAuthError,
  OAuthErrorCode,
  requireBearerAuth,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

const handler = createMcpHandler(createServer);

const Claims = z.object({
  sub: z.string(),
  exp: z.number(),
  scope: z.string().default(''),
  client_id: z.string().default('unknown'),
  aud: z.union([z.string(), z.array(z.string())]),
  nbf: z.number().default(0),
});

class Verifier {
  constructor(private readonly audience: string) {}

  async verifyAccessToken(token: string): Promise<AuthInfo> {
    const { data } = Claims.safeParse(claimsOf(token));
    const now = Date.now() / 1000;
    if (!data || data.nbf > now || data.exp <= now || ![data.aud].flat().includes(this.audience)) {
      throw new OAuthError(OAuthErrorCode.InvalidToken, 'Sign in again');
    }
    return {
      token,
      clientId: data.client_id,
      scopes: data.scope.match(/\S+/g) ?? [],
      expiresAt: data.exp,
      extra: { sub: data.sub },
    };
  }
}

const authenticate = requireBearerAuth({ verifier: new Verifier('http://localhost:3000/mcp') });

export default {
  fetch: (request: Request) =>
    authenticate(request).then((outcome) =>
      outcome instanceof Response ? outcome : handler.fetch(request, { authInfo: outcome }),
    ),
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
