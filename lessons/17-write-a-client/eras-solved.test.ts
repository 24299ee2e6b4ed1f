import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  Client,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { createServer } from './server.js';

for (const mode of ['legacy', { pin: '2026-07-28' }] as const) {
  test(`get_order, mode ${JSON.stringify(mode)}`, async (t) => {
    const handler = createMcpHandler(createServer);
    const client = new Client(
      { name: 'test', version: '0.1.0' },
      { versionNegotiation: { mode } },
    );
    t.after(async () => {
      await client.close();
      await handler.close();
    });

    const url = new URL('http://localhost/mcp');
    await client.connect(
      new StreamableHTTPClientTransport(url, {
        fetch: (to, init) => handler.fetch(new Request(to, init)),
      }),
    );
    const result = await client.callTool({
      name: 'get_order',
      arguments: { order: 12 },
    });
    assert.deepEqual(result.content, [
      { type: 'text', text: 'Order 12 is packed' },
    ]);
  });
}
