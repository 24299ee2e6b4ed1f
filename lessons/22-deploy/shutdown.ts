import { serve } from '@hono/node-server';
import { createMcpHonoApp } from '@modelcontextprotocol/hono';
import {
  createMcpHandler,
  McpServer,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

const GRACE_MS = Number(process.env.GRACE_MS ?? 20_000);

const handler = createMcpHandler(createServer);
const app = createMcpHonoApp();
app.all('/mcp', (c) => handler.fetch(c.req.raw));

const hostname = '127.0.0.1';
const http = serve({ fetch: app.fetch, port: 3000, hostname });

// Listen for SIGTERM here.

function createServer() {
  const server = new McpServer({
    name: 'backups',
    version: '1.0.0',
  });
  server.registerTool(
    'back_up',
    { inputSchema: z.object({ site: z.string() }) },
    async ({ site }, { mcpReq }) => {
      // Pretend work, which ends when the bench's clock moves on.
      const end = Date.now() + 15_000;
      while (Date.now() < end && !mcpReq.signal.aborted)
        await new Promise((done) => setTimeout(done, 10));
      return {
        content: [{ type: 'text', text: `Saved ${site}` }],
      };
    },
  );
  return server;
}
