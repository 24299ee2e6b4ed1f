// The shop on SDK v1, which speaks only the legacy era.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';

const inputSchema = { order: z.number() };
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
    { inputSchema },
    async ({ order }) => {
      if (order > 99)
        return { ...say(`No order ${order}`), isError: true };
      return say(`Order ${order} is packed`);
    },
  );

  server.registerTool(
    'return_order',
    { inputSchema },
    async ({ order }, { requestId }) => {
      const { action, content } = await server.server.elicitInput(
        {
          message: `Why return order ${order}?`,
          requestedSchema: {
            type: 'object',
            properties: { reason: { type: 'string' } },
            required: ['reason'],
          },
        },
        { relatedRequestId: requestId },
      );
      if (action !== 'accept') return say(`Kept: ${action}`);
      return say(`Returned: ${content?.reason}`);
    },
  );

  return server;
}
