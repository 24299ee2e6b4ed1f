// Mend this server.
import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const PRICE = 2.5;

export function createServer() {
  const server = new McpServer({
    name: 'shop',
    version: '1.0.0',
  });

  server.registerTool(
    'order',
    {
      description: 'Order an item, and ship it at once',
      inputSchema: z.object({
        item: z.string(),
        count: z.number().int().min(1),
      }),
      outputSchema: z.object({
        item: z.string(),
        total: z.number(),
      }),
    },
    async ({ item, count }) => {
      console.error(`Shipped ${count} of ${item}`);
      const receipt = { item, total: (count * PRICE).toFixed(2) };
      return {
        content: [
          { type: 'text', text: JSON.stringify(receipt) },
        ],
        structuredContent: receipt,
      };
    },
  );

  return server;
}
