import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';

export function createServer() {
  const server = new McpServer({
    name: 'pantry',
    version: '0.9.0',
  });

  server.registerTool(
    'hours',
    { description: 'Say when we are open' },
    async () => ({
      content: [{ type: 'text', text: 'Nine to five' }],
    }),
  );

  return server;
}
