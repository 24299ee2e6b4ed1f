import { randomBytes } from 'node:crypto';
import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const AddItem = z.object({ basket: z.string(), item: z.string() });
const say = (text: string) => ({ content: [{ type: 'text' as const, text }] });
const database = connect<{ items: string[] }>();
const keyOf = (handle: string) => `baskets/${handle}`;

async function openBasket() {
  const handle = `bsk_${randomBytes(18).toString('base64url')}`;
  await database.set(keyOf(handle), { items: [] });
  return say(handle);
}

async function addItem({ basket, item }: z.infer<typeof AddItem>) {
  const row = await database.get(keyOf(basket));
  if (row === undefined) throw new Error('That basket is unknown. Get one from open_basket.');
  const items = [...row.items, item];
  await database.set(keyOf(basket), { items });
  return say(items.join(', '));
}

export function createServer() {
  const server = new McpServer({ name: 'shop', version: '0.1.0' });
  server.registerTool('open_basket', { description: 'Open a basket' }, openBasket);
  server.registerTool('add_item', { description: 'Add an item to a basket', inputSchema: AddItem }, addItem);
  return server;
}

// A stand-in for Redis or Postgres: what one replica sets, all of them can get.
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
