import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const URI = 'board://status';
let status = 'On time';

function createServer() {
  const server = new McpServer({ name: 'board', version: '0.1.0' });

  server.registerResource('status', URI, {}, async () => ({
    contents: [{ uri: URI, text: status }],
  }));

  server.registerTool(
    'set_status',
    { inputSchema: z.object({ text: z.string() }) },
    async ({ text }) => {
      status = text;
      // No listener hears this.
      await server.server.sendResourceUpdated({ uri: URI });
      return { content: [{ type: 'text', text: 'Saved' }] };
    },
  );

  return server;
}

const handler = createMcpHandler(createServer);

export default { fetch: handler.fetch };
