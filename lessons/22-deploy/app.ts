import { serve } from '@hono/node-server';
import { createMcpHonoApp } from '@modelcontextprotocol/hono';
import {
  createMcpHandler,
  McpServer,
} from '@modelcontextprotocol/server';
import { Hono } from 'hono';
import { z } from 'zod';

const handler = createMcpHandler(createServer);

const app = createMcpHonoApp();
app.all('/mcp', (c) => handler.fetch(c.req.raw));

const hostname = process.env.HOST ?? '127.0.0.1';
serve({ fetch: app.fetch, port: 3000, hostname });

function createServer() {
  const server = new McpServer({
    name: 'greeter',
    version: '1.0.0',
  });
  server.registerTool(
    'greet',
    { inputSchema: z.object({ name: z.string() }) },
    async ({ name }) => ({
      content: [{ type: 'text', text: `Hello, ${name}!` }],
    }),
  );
  return server;
}
