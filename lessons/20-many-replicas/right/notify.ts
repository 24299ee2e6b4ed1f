import {
  createMcpHandler,
  hostHeaderValidationResponse,
  InMemoryServerEventBus,
  localhostAllowedHostnames,
  localhostAllowedOrigins,
  McpServer,
  originValidationResponse,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

const bus = new InMemoryServerEventBus();
const handler = createMcpHandler(createServer, { bus });

export default {
  async fetch(request: Request) {
    const refusal =
      hostHeaderValidationResponse(request, localhostAllowedHostnames()) ??
      originValidationResponse(request, localhostAllowedOrigins());
    return refusal ?? handler.fetch(request);
  },
};

function createServer() {
  const server = new McpServer(
    { name: 'wiki', version: '0.1.0' },
    { capabilities: { resources: { subscribe: true } } },
  );

  server.registerTool(
    'save',
    { description: 'Save a page', inputSchema: z.object({ page: z.string() }) },
    async ({ page }) => {
      const uri = `wiki://pages/${page}`;
      bus.publish({ kind: 'resource_updated', uri });
      return { content: [{ type: 'text', text: `Saved ${uri}` }] };
    },
  );

  return server;
}
