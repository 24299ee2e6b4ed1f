// For a question: a sign-in that hands over the code alone.
import {
  auth,
  type OAuthClientProvider,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';

export async function main() {
  const serverUrl = new URL('http://localhost:3000/mcp');
  const redirectUrl = 'http://127.0.0.1:8400/callback';
  const kept: Record<string, any> = {};
  const authProvider: OAuthClientProvider = {
    redirectUrl,
    clientMetadata: { redirect_uris: [redirectUrl] },
    clientMetadataUrl: 'https://app.example/client.json',
    clientInformation: () => kept.client,
    saveClientInformation: (it) => void (kept.client = it),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (it) => void (kept.discovery = it),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (it) => void (kept.verifier = it),
    tokens: () => kept.tokens,
    saveTokens: (it) => void (kept.tokens = it),
    redirectToAuthorization: (url) => void (kept.url = url),
  };
  await auth(authProvider, { serverUrl });

  const browser = await fetch('https://browser.example', {
    method: 'POST',
    body: String(kept.url),
  });
  const query = new URL(await browser.text()).searchParams;
  const transport = new StreamableHTTPClientTransport(serverUrl, {
    authProvider,
  });
  await transport.finishAuth(query.get('code') ?? '');
  return 'Signed in';
}
