// SDK v1 with one transport, and so one session.
// A real server keeps a table of them.
// It also checks Host and Origin before it calls the transport.
// This one does not.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';

const server = new McpServer({
  name: 'session',
  version: '0.1.0',
});
server.registerTool(
  'hello',
  { description: 'Say hello' },
  async () => ({
    content: [{ type: 'text', text: 'Hello' }],
  }),
);

const transport = new StreamableHTTPServerTransport({
  sessionIdGenerator: randomUUID,
});
await server.connect(transport);

createServer((request, response) =>
  transport.handleRequest(request, response),
).listen(3000, '127.0.0.1');
