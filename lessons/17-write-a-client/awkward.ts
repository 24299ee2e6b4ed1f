// Valid MCP, but a strict model API refuses most of these tools.
import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const Order = z.object({ order: z.number() });
const Email = z.object({ email: z.string() });
const Either = z.xor([Order, Email]);
// Its union is below the top, where model APIs accept one.
const Parcel = Order.extend({
  since: z.union([z.literal('today'), z.number()]).optional(),
});
const tools: [string, string, z.ZodType][] = [
  ['get_order', 'Find where an order is', Order],
  ['shop.parcel.track_live', 'Follow the courier', Parcel],
  [
    'download_the_invoice_with_every_line_and_all_taxes_as_a_printable_file',
    'Fetch a bill',
    Order,
  ],
  ['find_customer', 'Look up a buyer', z.union([Order, Email])],
  ['find_account', 'Look up a login', Either],
];

export function createServer() {
  const server = new McpServer({
    name: 'orders',
    version: '0.1.0',
  });
  for (const [name, description, inputSchema] of tools) {
    server.registerTool(
      name,
      { description, inputSchema },
      async () => ({
        content: [{ type: 'text', text: `Ran ${name}` }],
      }),
    );
  }
  return server;
}
