import {
  createMcpHandler,
  InMemoryServerEventBus,
  McpServer,
  type ServerEventBus,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

// Make a bus that reaches every replica,
// and give it to the handler.

const handler = createMcpHandler(createServer);
handler.bus.subscribe((event) =>
  console.log('This replica heard', event),
);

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
      handler.notify.resourceUpdated(uri);
      return {
        content: [{ type: 'text', text: `Saved ${uri}` }],
      };
    },
  );

  return server;
}
