import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

// Stands in for the carrier's API. Leave it as it is.
async function askCarrier(parcel: string) {
  const start = Date.now();
  await new Promise((resolve) => setTimeout(resolve, 200));
  console.error(`The carrier took ${((Date.now() - start) / 1000).toFixed(1)} s`);
  return `${parcel} is on its way`;
}

const Query = z.object({ parcel: z.string() });

async function track({ parcel }: z.infer<typeof Query>) {
  const text = await askCarrier(parcel);
  return { content: [{ type: 'text' as const, text }] };
}

export const createServer = () => {
  const fresh = new McpServer({ name: 'parcels', version: '1.0.0' });
  fresh.registerTool('track', { description: 'Find a parcel', inputSchema: Query }, track);
  return fresh;
};
