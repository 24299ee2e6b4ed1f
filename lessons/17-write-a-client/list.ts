import {
  Client,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';

export async function main(
  input: { cursor?: string; listMaxPages?: number } | null,
) {
  const { cursor, listMaxPages } = input ?? {};
  const client = new Client(
    { name: 'my-host', version: '0.1.0' },
    { versionNegotiation: { mode: 'auto' }, listMaxPages },
  );
  const url = new URL('http://localhost:3000/mcp');
  await client.connect(new StreamableHTTPClientTransport(url));
  try {
    const { tools, nextCursor } = await client.listTools({
      cursor,
    });
    return { names: tools.map(({ name }) => name), nextCursor };
  } finally {
    await client.close();
  }
}
