import {
  Client,
  StreamableHTTPClientTransport,
  type CallToolResult,
} from '@modelcontextprotocol/client';

interface Input {
  label: string; // The user's name for this server
  order: number;
  user: {
    button: 'send' | 'refuse' | 'close';
    values: Record<string, string>;
  };
}

export async function main({ label, order, user }: Input) {
  // A pretend dialog. It resolves to what the user did.
  const shown: string[] = [];
  async function showForm(title: string) {
    shown.push(title);
    return user;
  }

  const client = new Client(
    { name: 'my-host', version: '0.1.0' },
    { versionNegotiation: { mode: 'auto' } },
  );

  // Answer the server's questions.

  const url = new URL('http://localhost:3000/mcp');
  await client.connect(new StreamableHTTPClientTransport(url));
  try {
    const result = await client.callTool({
      name: 'return_order',
      arguments: { order },
    });
    return { text: textOf(result), shown };
  } finally {
    await client.close();
  }
}

const textOf = ({ content }: CallToolResult) =>
  content
    .flatMap((block) => (block.type === 'text' ? block.text : []))
    .join('\n');
