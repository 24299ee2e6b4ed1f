import {
  Client,
  ProtocolError,
  StreamableHTTPClientTransport,
  type CallToolResult,
} from '@modelcontextprotocol/client';

export async function main(call: {
  name: string;
  arguments: Record<string, unknown>;
}) {
  const client = new Client({
    name: 'my-host',
    version: '0.1.0',
  });
  const url = new URL('http://localhost:3000/mcp');
  await client.connect(new StreamableHTTPClientTransport(url));
  try {
    const result = await client.callTool(call);
    return textOf(result);
  } catch (error) {
    if (error instanceof ProtocolError) return 'It failed';
    throw error;
  } finally {
    await client.close();
  }
}

const textOf = ({ content }: CallToolResult) =>
  content
    .flatMap((block) => (block.type === 'text' ? block.text : []))
    .join('\n');
