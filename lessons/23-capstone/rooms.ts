// Mend this server.
import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const say = (text: string) => ({
  content: [{ type: 'text' as const, text }],
});

export function createServer() {
  const server = new McpServer({
    name: 'rooms',
    version: '1.1.0',
  });

  server.registerTool(
    'rooms',
    { description: 'Name the meeting rooms' },
    async () => say('Attic, Cellar, Porch'),
  );

  server.registerTool(
    'book',
    {
      description: 'Book a room for a day',
      inputSchema: z.object({ room: z.string(), day: z.date() }),
    },
    async ({ room, day }) =>
      say(`Booked ${room} for ${day.toISOString().slice(0, 10)}`),
  );

  return server;
}
