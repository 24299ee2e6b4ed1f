import {
  Client,
  StreamableHTTPClientTransport,
  type ClientOptions,
} from '@modelcontextprotocol/client';

interface Input {
  options?: ClientOptions;
  name?: string;
  args?: Record<string, unknown>;
}

// The bench calls this. Each button gives its own input.
export async function main(input: Input | null) {
  const {
    options = { versionNegotiation: { mode: 'auto' } },
    name = 'get_order',
    args = { order: 12 },
  } = input ?? {};

  const client = new Client(
    { name: 'my-host', version: '0.1.0' },
    options,
  );
  const url = new URL('http://localhost:3000/mcp');
  await client.connect(new StreamableHTTPClientTransport(url));
  try {
    const { content, isError } = await client.callTool({
      name,
      arguments: args,
    });
    return { era: client.getProtocolEra(), isError, content };
  } finally {
    await client.close();
  }
}
