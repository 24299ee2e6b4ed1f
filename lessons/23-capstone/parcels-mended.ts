import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

// Stands in for the carrier's API. Leave it as it is.
async function askCarrier(parcel: string) {
  const start = Date.now();
  await new Promise((resolve) => setTimeout(resolve, 200));
  console.error(
    `The carrier took ${((Date.now() - start) / 1000).toFixed(1)} s`,
  );
  return `${parcel} is on its way`;
}

// A server holds one connection at a time,
// so each request needs its own.
export function createServer() {
  const server = new McpServer({
    name: 'parcels',
    version: '1.0.0',
  });

  server.registerTool(
    'track',
    {
      description: 'Find a parcel',
      inputSchema: z.object({ parcel: z.string() }),
    },
    async ({ parcel }) => ({
      content: [{ type: 'text', text: await askCarrier(parcel) }],
    }),
  );

  return server;
}
