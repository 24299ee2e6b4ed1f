import {
  createMcpHandler,
  McpServer,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

const handler = createMcpHandler(createServer);

// Not safe to deploy yet: nothing checks Host or Origin.
// See "Auth and trust".
export default {
  fetch: (request: Request) => handler.fetch(request),
};

function createServer() {
  const server = new McpServer(
    { name: 'wiki', version: '0.1.0' },
    { capabilities: { resources: { subscribe: true } } },
  );

  // The pages themselves would live in a shared database,
  // which is left out here.
  server.registerTool(
    'save',
    {
      description: 'Save a page',
      inputSchema: z.object({ page: z.string() }),
    },
    async ({ page }) => {
      const uri = `wiki://pages/${page}`;
      // This server was made for this one call.
      // Who is listening to it?
      await server.server.sendResourceUpdated({ uri });
      return {
        content: [{ type: 'text', text: `Saved ${uri}` }],
      };
    },
  );

  return server;
}
