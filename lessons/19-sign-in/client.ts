import {
  Client,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from '@modelcontextprotocol/client';

const SERVER = new URL('http://localhost:3000/mcp');
const CALLBACK = 'http://127.0.0.1:8400/callback';

/** What outlasts a run. A real client uses the keychain. */
type Saved = {
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
};

/** What one sign-in has to remember. */
type Flow = {
  url?: URL;
  state?: string;
  verifier?: string;
  discovery?: OAuthDiscoveryState;
};

function createProvider(
  saved: Saved,
  flow: Flow,
): OAuthClientProvider {
  return {
    redirectUrl: CALLBACK,
    clientMetadataUrl: 'https://app.example/client.json',
    clientMetadata: {
      client_name: 'Chat',
      redirect_uris: [CALLBACK],
      token_endpoint_auth_method: 'none',
    },
    clientInformation: () => saved.client,
    saveClientInformation: (it) => void (saved.client = it),
    discoveryState: () => flow.discovery,
    saveDiscoveryState: (it) => void (flow.discovery = it),
    redirectToAuthorization: (url) => void (flow.url = url),
    state: () => (flow.state = crypto.randomUUID()),
    codeVerifier: () => flow.verifier ?? '',
    saveCodeVerifier: (it) => void (flow.verifier = it),
    tokens: () => saved.tokens,
    saveTokens: (it) => void (saved.tokens = it),
    invalidateCredentials(what) {
      if (what === 'all' || what === 'client')
        delete saved.client;
      if (what === 'all' || what === 'tokens')
        delete saved.tokens;
    },
  };
}

async function signIn(
  transport: StreamableHTTPClientTransport,
  flow: Flow,
) {
  const callback = await openBrowser(flow.url);
  const query = callback.searchParams;
  if (query.get('state') !== flow.state)
    throw new Error('This is not the sign-in that we began');
  await transport.finishAuth(query);
}

type Input = {
  tool?: string;
  args?: Record<string, unknown>;
  saved?: Saved;
};

export async function main(input: Input | null) {
  const { tool = 'list_notes', args, saved = {} } = input ?? {};
  const flow: Flow = {};
  const authProvider = createProvider(saved, flow);

  for (let signIns = 0; ; signIns++) {
    const client = new Client(
      { name: 'chat', version: '1.0.0' },
      { versionNegotiation: { mode: 'auto' } },
    );
    const transport = new StreamableHTTPClientTransport(SERVER, {
      authProvider,
    });
    try {
      await client.connect(transport);
      const { content } = await client.callTool({
        name: tool,
        arguments: args,
      });
      return { content, saved };
    } catch (error) {
      // Once to get in, and once more for a step-up.
      if (!(error instanceof UnauthorizedError) || signIns === 2)
        throw error;
      await signIn(transport, flow);
    } finally {
      await client.close();
    }
  }
}

/**
 * A stand-in. A real client opens the user's browser, and
 * listens at CALLBACK until the browser arrives there.
 */
async function openBrowser(url?: URL) {
  const response = await fetch('https://browser.example', {
    method: 'POST',
    body: String(url),
  });
  if (!response.ok) throw new Error(await response.text());
  return new URL(await response.text());
}
