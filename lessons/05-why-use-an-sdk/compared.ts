import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

export function createServer() {
  const server = new McpServer({
    name: 'compared',
    version: '0.1.0',
  });

  server.registerTool(
    'double',
    {
      description: 'Double a whole number',
      inputSchema: z.object({ number: z.number().int() }),
    },
    async ({ number }) => ({
      content: [
        { type: 'text', text: `That makes ${number * 2}` },
      ],
    }),
  );

  server.registerTool(
    'crash',
    { description: 'Fail in a way that nobody planned for' },
    async () => {
      throw new Error('No route to db.internal');
    },
  );

  return server;
}
