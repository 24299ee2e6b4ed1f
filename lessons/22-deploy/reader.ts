import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const ALLOWED = ['https://docs.example'];

// What this throws becomes a tool error.
async function read(url: URL): Promise<string> {
  const response = await fetch(url);
  return response.text();
}

export function createServer() {
  const server = new McpServer({
    name: 'reader',
    version: '1.0.0',
  });
  server.registerTool(
    'read_page',
    { inputSchema: z.object({ url: z.url() }) },
    async ({ url }) => ({
      content: [{ type: 'text', text: await read(new URL(url)) }],
    }),
  );
  return server;
}
