import { createServer as createHttpServer } from 'node:http';
import {
  localhostHostValidation,
  localhostOriginValidation,
  toNodeHandler,
} from '@modelcontextprotocol/node';
import {
  createMcpHandler,
  McpServer,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

const notes: string[] = [];

function createServer() {
  const server = new McpServer({
    name: 'notes',
    version: '0.1.0',
  });
  server.registerTool(
    'add_note',
    {
      description: 'Add a note',
      inputSchema: z.object({ text: z.string() }),
    },
    async ({ text }) => {
      notes.push(text);
      return {
        content: [{ type: 'text', text: notes.join(', ') }],
      };
    },
  );
  return server;
}

// Make the handler and the two guards here,
// and use them in the listener.

createHttpServer((req, res) => {
  res.writeHead(501).end();
}).listen(3000, '127.0.0.1');
