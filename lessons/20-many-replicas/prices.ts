import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const PER_NIGHT = { EUR: 90, USD: 100, GBP: 80 };
const Currency = z.enum(['EUR', 'USD', 'GBP']);
const say = (text: string) => ({
  content: [{ type: 'text' as const, text }],
});

// One call leaves this here for the next.
let currency: keyof typeof PER_NIGHT = 'EUR';

export function createServer() {
  const server = new McpServer({
    name: 'hotel',
    version: '0.1.0',
  });

  server.registerTool(
    'set_currency',
    {
      description: 'Choose a currency',
      inputSchema: z.object({ currency: Currency }),
    },
    async (args) => say(`Using ${(currency = args.currency)}`),
  );

  server.registerTool(
    'quote',
    {
      description: 'Price a stay',
      inputSchema: z.object({ nights: z.number() }),
    },
    async ({ nights }) =>
      say(`${nights * PER_NIGHT[currency]} ${currency}`),
  );

  return server;
}
