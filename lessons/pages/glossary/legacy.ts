// A server on SDK v1, which speaks 2025-11-25 and earlier.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';

export function createServer() {
  const server = new McpServer({
    name: 'legacy',
    version: '0.1.0',
  });

  server.registerTool(
    'hello',
    { description: 'Say hello' },
    async () => ({
      content: [{ type: 'text', text: 'Hello' }],
    }),
  );

  return server;
}
