// A pretend API with two faults. It does not check a token's
// audience, and anyone can read its log.
import { createRemoteJWKSet, jwtVerify } from 'jose';

const issuer = 'https://login.example';
const keys = createRemoteJWKSet(new URL('/jwks', issuer));
const log: string[] = [];

export default {
  async fetch(request: Request) {
    if (new URL(request.url).pathname === '/log')
      return Response.json(log);
    const header = request.headers.get('Authorization') ?? '';
    const token = header.replace('Bearer ', '');
    log.push(token);
    try {
      const { payload } = await jwtVerify(token, keys, {
        issuer,
      });
      return new Response(`Files of ${payload.sub}: taxes.pdf`);
    } catch {
      return new Response('Bad token', { status: 401 });
    }
  },
};
