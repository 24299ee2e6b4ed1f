import {
  Client,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';

async function find(client: Client, name: string) {
  // This fetches every page, wherever the tool is.
  const { tools } = await client.listTools();
  const tool = tools.find((it) => it.name === name);
  return tool?.description ?? 'Not found';
}

export async function main({ name }: { name: string }) {
  const client = new Client(
    { name: 'my-host', version: '0.1.0' },
    { versionNegotiation: { mode: 'auto' } },
  );
  const url = new URL('http://localhost:3000/mcp');
  await client.connect(new StreamableHTTPClientTransport(url));
  try {
    return await find(client, name);
  } finally {
    await client.close();
  }
}
