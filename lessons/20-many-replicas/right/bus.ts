import {
  createMcpHandler,
  hostHeaderValidationResponse,
  localhostAllowedHostnames,
  localhostAllowedOrigins,
  McpServer,
  originValidationResponse,
  type ServerEvent,
  type ServerEventBus,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

// One channel sends and another receives, so a replica hears its own events as it hears the rest.
class ChannelBus implements ServerEventBus {
  #listeners = new Set<(event: ServerEvent) => void>();
  #outbox = new BroadcastChannel('wiki-changes');
  #inbox = new BroadcastChannel('wiki-changes');

  constructor() {
    this.#inbox.addEventListener('message', (message) => {
      for (const listener of this.#listeners) listener((message as MessageEvent).data);
    });
  }

  publish(event: ServerEvent) {
    this.#outbox.postMessage(event);
  }

  subscribe(listener: (event: ServerEvent) => void) {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}

const handler = createMcpHandler(createServer, { bus: new ChannelBus() });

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
      handler.notify.resourceUpdated(uri);
      return { content: [{ type: 'text', text: `Saved ${uri}` }] };
    },
  );

  return server;
}
