import {
  Client,
  InMemoryTransport,
} from '@modelcontextprotocol/client';
import { McpServer } from '@modelcontextprotocol/server';

export async function main() {
  const server = new McpServer({
    name: 'orders',
    version: '0.1.0',
  });
  const client = new Client(
    { name: 'test', version: '0.1.0' },
    { versionNegotiation: { mode: 'auto' } },
  );
  const [clientEnd, serverEnd] =
    InMemoryTransport.createLinkedPair();
  await server.connect(serverEnd);
  await client.connect(clientEnd);
  const era = client.getProtocolEra();
  await client.close();
  return { era };
}
