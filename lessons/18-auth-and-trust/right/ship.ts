import { createHmac, timingSafeEqual } from 'node:crypto';
import {
  type AuthInfo,
  createMcpHandler,
  hostHeaderValidationResponse,
  McpServer,
  OAuthError,
  OAuthErrorCode,
  originValidationResponse,
  requireBearerAuth,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

const RESOURCE = new URL('http://localhost:3000/mcp');
const METADATA_PATH = '/.well-known/oauth-protected-resource/mcp';

const Claims = z.object({
  sub: z.string(),
  client_id: z.string().default('unknown'),
  aud: z.union([z.string().transform((one) => [one]), z.array(z.string())]),
  scope: z.string().default(''),
  exp: z.number(),
  nbf: z.number().default(0),
});

const gate = requireBearerAuth({
  requiredScopes: ['read'],
  resourceMetadataUrl: RESOURCE.origin + METADATA_PATH,
  verifier: {
    async verifyAccessToken(token): Promise<AuthInfo> {
      const { data } = Claims.safeParse(claimsOf(token));
      if (!data?.aud.includes(RESOURCE.href) || data.nbf * 1000 > Date.now()) {
        throw new OAuthError(OAuthErrorCode.InvalidToken, 'Not accepted here');
      }
      const { sub, client_id: clientId, scope, exp: expiresAt } = data;
      return { token, clientId, expiresAt, scopes: scope.split(' '), extra: { sub } };
    },
  },
});

const mcp = createMcpHandler(createServer);

async function route(request: Request): Promise<Response> {
  const { pathname } = new URL(request.url);
  if (pathname === METADATA_PATH) {
    if (request.method !== 'GET') {
      return new Response(null, { status: 405, headers: { Allow: 'GET' } });
    }
    return Response.json({
      resource: RESOURCE.href,
      authorization_servers: ['https://auth.example'],
      scopes_supported: ['read'],
    });
  }
  if (pathname !== RESOURCE.pathname) return new Response('Not found', { status: 404 });
  const authInfo = await gate(request);
  return authInfo instanceof Response ? authInfo : mcp.fetch(request, { authInfo });
}

export default {
  async fetch(request: Request) {
    return (
      originValidationResponse(request, ['app.example']) ??
      hostHeaderValidationResponse(request, [RESOURCE.hostname]) ??
      route(request)
    );
  },
};

// Nothing below needs to change.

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
