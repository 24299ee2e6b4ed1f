import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const inputSchema = z.object({ order: z.number() });
const say = (text: string) => ({
  content: [{ type: 'text' as const, text }],
});

export function createServer() {
  const server = new McpServer({
    name: 'orders',
    version: '0.1.0',
  });

  server.registerTool(
    'get_order',
    {
      description: 'Find where an order is',
      inputSchema,
      annotations: { readOnlyHint: true },
    },
    async ({ order }) => {
      if (order > 99)
        return { ...say(`No order ${order}`), isError: true };
      return say(`Order ${order} is packed`);
    },
  );

  server.registerTool(
    'cancel_order',
    { description: 'Cancel an order', inputSchema },
    async ({ order }) => say(`Cancelled order ${order}`),
  );

  return server;
}
