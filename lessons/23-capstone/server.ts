import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const shelves = new Map([
  ['tea', 12],
  ['rice', 40],
]);

export function createServer() {
  const server = new McpServer({
    name: 'pantry',
    version: '1.0.0',
  });

  server.registerTool(
    'stock',
    {
      description: 'Count an item',
      inputSchema: z.object({ item: z.string() }),
    },
    async ({ item }) => {
      if (!shelves.has(item))
        throw new Error(`We do not carry ${item}`);
      return {
        content: [
          { type: 'text', text: `${item}: ${shelves.get(item)}` },
        ],
      };
    },
  );

  return server;
}
