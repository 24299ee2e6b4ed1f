import { inputRequired, McpServer } from '@modelcontextprotocol/server';

export function createServer() {
  const server = new McpServer({ name: 'endless', version: '0.1.0' });

  server.registerTool('plan', { description: 'Is never satisfied' }, async () =>
    inputRequired({ requestState: 'not yet' }),
  );

  return server;
}
