// The shop, closed to legacy clients.
import {
  createMcpHandler,
  McpServer,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

function createServer() {
  const server = new McpServer({
    name: 'orders',
    version: '0.1.0',
  });
  server.registerTool(
    'get_order',
    { inputSchema: z.object({ order: z.number() }) },
    async ({ order }) => ({
      content: [
        { type: 'text', text: `Order ${order} is packed` },
      ],
    }),
  );
  return server;
}

export default createMcpHandler(createServer, {
  legacy: 'reject',
});
