import http from 'node:http';
import {
  localhostHostValidation,
  localhostOriginValidation,
  toNodeHandler,
} from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const notes: string[] = [];

function createServer() {
  const server = new McpServer({ name: 'notes', version: '0.1.0' });
  server.registerTool(
    'add_note',
    { description: 'Add a note', inputSchema: z.object({ text: z.string() }) },
    async ({ text }) => {
      notes.push(text);
      return { content: [{ type: 'text', text: notes.join(', ') }] };
    },
  );
  return server;
}

const serveMcp = toNodeHandler(createMcpHandler(createServer));
const guards = [localhostOriginValidation(), localhostHostValidation()];

const listener = http.createServer();
listener.on('request', async (req, res) => {
  if (!guards.every((allows) => allows(req, res))) return;

  const [path] = (req.url ?? '').split('?');
  if (path === '/mcp') {
    await serveMcp(req, res);
  } else {
    res.statusCode = 404;
    res.setHeader('Content-Type', 'text/plain');
    res.end('Nothing here');
  }
});
listener.listen({ port: 3000, host: '127.0.0.1' });
