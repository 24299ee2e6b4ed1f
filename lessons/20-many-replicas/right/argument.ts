import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const PER_NIGHT = { EUR: 90, USD: 100, GBP: 80 };
const Currency = z.enum(['EUR', 'USD', 'GBP']);
const say = (text: string) => ({ content: [{ type: 'text' as const, text }] });

const Stay = z.object({
  currency: Currency.optional().describe('EUR when left out'),
  nights: z.number().int().positive(),
});

function quote(stay: z.infer<typeof Stay>) {
  const currency = stay.currency ?? 'EUR';
  return say(`${stay.nights * PER_NIGHT[currency]} ${currency}`);
}

export function createServer() {
  const server = new McpServer({ name: 'hotel', version: '0.1.0' });
  server.registerTool('quote', { description: 'Price a stay', inputSchema: Stay }, quote);
  return server;
}
