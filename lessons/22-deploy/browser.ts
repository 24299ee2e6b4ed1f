import { createMcpHonoApp } from '@modelcontextprotocol/hono';
import {
  createMcpHandler,
  McpServer,
} from '@modelcontextprotocol/server';
import { cors } from 'hono/cors';
import { z } from 'zod';

const handler = createMcpHandler(createServer);
const app = createMcpHonoApp({
  allowedOrigins: ['chat.example'],
});

// A stand-in for a real token gate.
app.use('/mcp', async (c, next) => {
  if (c.req.header('Authorization') === 'Bearer pretend')
    return next();
  return c.body(null, 401, { 'WWW-Authenticate': 'Bearer' });
});

app.all('/mcp', (c) => handler.fetch(c.req.raw));

export default app;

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
