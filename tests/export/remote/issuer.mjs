// A real OAuth issuer on loopback, and a browser whose user agrees to everything.
import { once } from 'node:events';
import http from 'node:http';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { Provider } from 'oidc-provider';

export async function startIssuer() {
  const listener = http.createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const url = `http://127.0.0.1:${listener.address().port}`;
  const { privateKey } = await generateKeyPair('RS256', { extractable: true });
  const issuer = { url, grants: [], close: () => listener.close().closeAllConnections() };
  const provider = new Provider(url, {
    jwks: { keys: [{ ...(await exportJWK(privateKey)), kid: 'only' }] },
    scopes: ['openid', 'offline_access', 'read', 'write'],
    issueRefreshToken: () => true,
    features: {
      registration: { enabled: true },
      resourceIndicators: {
        useGrantedResource: () => true,
        getResourceServerInfo: (_, audience) => ({ audience, scope: 'read write', accessTokenFormat: 'jwt' }),
      },
    },
  });
  provider.on('grant.success', ({ oidc }) => issuer.grants.push(oidc.params.grant_type));
  listener.on('request', provider.callback());
  issuer.sign = (claims, key = privateKey) =>
    new SignJWT({ iss: url, sub: 'ada', scope: 'read', exp: Date.now() / 1000 + 600, ...claims })
      .setProtectedHeader({ alg: 'RS256', kid: 'only' })
      .sign(key);
  return issuer;
}

/** Fills in the issuer's forms, and gives the address that it sends the browser back to. */
export async function signInAs(login, address, { agrees = true } = {}) {
  const cookies = new Map();
  let [url, body] = [new URL(address), undefined];
  const { origin } = url;
  while (url.origin === origin) {
    const headers = { cookie: [...cookies.values()].join('; ') };
    const response = await fetch(url, { method: body ? 'POST' : 'GET', body, headers, redirect: 'manual' });
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
    const page = await response.text();
    const prompt = /name="prompt" value="(\w+)"/.exec(page)?.[1];
    if (!prompt && !response.headers.has('location')) throw new Error(`The issuer said: ${page}`);
    body = prompt && agrees ? new URLSearchParams({ prompt, login, password: 'any' }) : undefined;
    if (!body) url = new URL(prompt ? `${url.href}/abort` : response.headers.get('location'), url);
  }
  return url;
}
