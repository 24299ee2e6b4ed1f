import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const PRICE = 2.5;

export function createServer() {
  const server = new McpServer({ name: 'shop', version: '1.0.0' });

  server.registerTool(
    'order',
    {
      description: 'Order an item, and ship it at once',
      inputSchema: z.object({ item: z.string(), count: z.number().int().min(1) }),
      outputSchema: z.object({ item: z.string(), total: z.number() }),
    },
    async ({ item, count }) => {
      const cents = Math.round(count * PRICE * 100);
      const structuredContent = { total: cents / 100, item };
      console.error(`Shipped ${count} of ${item}`);
      return {
        structuredContent,
        content: [{ type: 'text', text: JSON.stringify(structuredContent, null, 2) }],
      };
    },
  );

  return server;
}
