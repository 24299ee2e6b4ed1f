// A client that declines every question.
import {
  Client,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';

export async function main() {
  const client = new Client(
    { name: 'my-host', version: '0.1.0' },
    {
      versionNegotiation: { mode: 'auto' },
      capabilities: { elicitation: { form: {} } },
    },
  );
  client.setRequestHandler('elicitation/create', async () => ({
    action: 'decline',
  }));
  const url = new URL('http://localhost:3000/mcp');
  await client.connect(new StreamableHTTPClientTransport(url));
  try {
    const { content } = await client.callTool({
      name: 'return_order',
      arguments: { order: 12 },
    });
    return content;
  } finally {
    await client.close();
  }
}
