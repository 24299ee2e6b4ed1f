import { createHmac, timingSafeEqual } from 'node:crypto';
import {
  type AuthInfo,
  createMcpHandler,
  McpServer,
  OAuthError,
  OAuthErrorCode,
  requireBearerAuth,
} from '@modelcontextprotocol/server';

const handler = createMcpHandler(createServer);

// Write a verifier, make a gate from it,
// and put the gate in front of the handler.

// Not ready to ship: it still needs the Host and Origin guards,
// and an audience check.
export default {
  async fetch(request: Request) {
    return handler.fetch(request);
  },
};

// Nothing below needs to change.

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

/**
 * The token's claims, or undefined unless the pretend issuer
 * signed it.
 */
function claimsOf(token: string) {
  const [head, body = '', signature = '', ...rest] =
    token.split('.');
  const hmac = createHmac(
    'sha256',
    'workbook-pretend-issuer-key',
  );
  const wanted = Buffer.from(
    hmac.update(`${head}.${body}`).digest('base64url'),
  );
  const given = Buffer.from(signature);
  if (rest.length > 0 || given.length !== wanted.length)
    return undefined;
  if (!timingSafeEqual(given, wanted)) return undefined;
  try {
    const claims = JSON.parse(
      Buffer.from(body, 'base64url').toString(),
    );
    return claims.iss === 'https://auth.example'
      ? claims
      : undefined;
  } catch {
    return undefined;
  }
}
