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
// await get(key), await set(key, row)
const database = connect<string[]>();

// One basket for each process, whoever is calling.
const items: string[] = [];

export function createServer() {
  const server = new McpServer({
    name: 'shop',
    version: '0.1.0',
  });

  server.registerTool(
    'open_basket',
    { description: 'Open a basket' },
    async () => {
      items.length = 0;
      return say('Opened');
    },
  );

  server.registerTool(
    'add_item',
    {
      description: 'Add an item to a basket',
      inputSchema: AddItem,
    },
    async ({ basket, item }) => {
      items.push(item);
      return say(items.join(', '));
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
