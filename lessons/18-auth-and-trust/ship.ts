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

const RESOURCE = new URL('http://localhost:3000/mcp');
const METADATA_PATH = '/.well-known/oauth-protected-resource/mcp';

// Write the verifier, the gate, the handler and the mounting.

export default {
  async fetch(request: Request) {
    return new Response(null, { status: 501 });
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
