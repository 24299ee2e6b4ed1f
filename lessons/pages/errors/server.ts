import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

export function createServer() {
  const server = new McpServer({
    name: 'demo',
    version: '0.1.0',
  });

  server.registerTool(
    'divide',
    {
      description: 'Divide a by b',
      inputSchema: z.object({ a: z.number(), b: z.number() }),
    },
    async ({ a, b }) => {
      if (b === 0)
        throw new Error(
          'Cannot divide by zero. Choose another b.',
        );
      return { content: [{ type: 'text', text: String(a / b) }] };
    },
  );

  server.registerResource(
    'ledger',
    'demo://ledger',
    {},
    async () => {
      throw new Error('The database is down');
    },
  );

  return server;
}
