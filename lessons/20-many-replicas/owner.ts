import { randomUUID } from 'node:crypto';
import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const AddItem = z.object({
  basket: z.string(),
  item: z.string(),
});
const say = (text: string) => ({
  content: [{ type: 'text' as const, text }],
});
const database = connect<{ items: string[] }>();

export function createServer() {
  const server = new McpServer({
    name: 'shop',
    version: '0.1.0',
  });

  server.registerTool(
    'open_basket',
    { description: 'Open a basket' },
    async (ctx) => {
      const basket = randomUUID();
      // Nothing records whose basket this is.
      await database.set(basket, { items: [] });
      return say(basket);
    },
  );

  server.registerTool(
    'add_item',
    {
      description: 'Add an item to a basket',
      inputSchema: AddItem,
    },
    async ({ basket, item }, ctx) => {
      const row = await database.get(basket);
      if (!row) {
        return {
          ...say(
            'No such basket. Call open_basket for a new one.',
          ),
          isError: true,
        };
      }
      row.items.push(item);
      await database.set(basket, row);
      return say(row.items.join(', '));
    },
  );

  return server;
}

// A stand-in for Redis or Postgres: what one replica sets,
// all of them can get.
function connect<Row>() {
  const rows = new Map<string, Row>();
  const channel = new BroadcastChannel('database');
  channel.onmessage = ({ data }) => rows.set(data.key, data.row);
  return {
    get: async (key: string) => structuredClone(rows.get(key)),
    async set(key: string, row: Row) {
      rows.set(key, structuredClone(row));
      channel.postMessage({ key, row });
    },
  };
}
