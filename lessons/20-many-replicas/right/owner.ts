import { randomUUID } from 'node:crypto';
import { McpServer, type ServerContext } from '@modelcontextprotocol/server';
import { z } from 'zod';

const AddItem = z.object({ basket: z.string(), item: z.string() });
const say = (text: string) => ({ content: [{ type: 'text' as const, text }] });
const database = connect<{ items: string[] }>();

// The user is part of the key, so nobody else can find the row.
function keyOf(ctx: ServerContext, basket: string) {
  const user = ctx.http?.authInfo?.extra?.sub;
  if (typeof user !== 'string') throw new Error('Sign in first.');
  return JSON.stringify([user, basket]);
}

export function createServer() {
  const server = new McpServer({ name: 'shop', version: '0.1.0' });

  server.registerTool('open_basket', { description: 'Open a basket' }, async (ctx) => {
    const basket = randomUUID();
    await database.set(keyOf(ctx, basket), { items: [] });
    return say(basket);
  });

  server.registerTool(
    'add_item',
    { description: 'Add an item to a basket', inputSchema: AddItem },
    async ({ basket, item }, ctx) => {
      const key = keyOf(ctx, basket);
      const row = await database.get(key);
      if (!row) {
        return { ...say('No such basket. Call open_basket for a new one.'), isError: true };
      }
      const items = row.items.concat(item);
      await database.set(key, { items });
      return say(items.join(', '));
    },
  );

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
