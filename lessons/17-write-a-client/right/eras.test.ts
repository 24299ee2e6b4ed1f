import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  Client,
  InMemoryTransport,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { createServer } from './server.js';

const info = { name: 'test', version: '0.1.0' };

async function check(client: Client) {
  try {
    const {
      content: [block],
    } = await client.callTool({
      name: 'get_order',
      arguments: { order: 12 },
    });
    assert.equal(
      block.type === 'text' && block.text,
      'Order 12 is packed',
    );
  } finally {
    await client.close();
  }
}

test('legacy, on a linked pair', async () => {
  const [clientEnd, serverEnd] =
    InMemoryTransport.createLinkedPair();
  const client = new Client(info);
  await createServer().connect(serverEnd);
  await client.connect(clientEnd);
  await check(client);
});

test('modern, through the handler', async () => {
  const handler = createMcpHandler(createServer);
  const client = new Client(info, {
    versionNegotiation: { mode: 'auto' },
  });
  await client.connect(
    new StreamableHTTPClientTransport(
      new URL('http://test.example/mcp'),
      {
        fetch: (to, init) => handler.fetch(new Request(to, init)),
      },
    ),
  );
  assert.equal(client.getProtocolEra(), 'modern');
  await check(client);
});
