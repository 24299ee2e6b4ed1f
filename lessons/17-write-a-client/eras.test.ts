import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  Client,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { createServer } from './server.js';

test('get_order', async (t) => {
  const handler = createMcpHandler(createServer);
  const client = new Client({ name: 'test', version: '0.1.0' });
  t.after(async () => {
    await client.close();
    await handler.close();
  });

  // Connect the client to the handler, then call and assert.
});
