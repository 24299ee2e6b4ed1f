import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const say = (text: string) => ({ content: [{ type: 'text' as const, text }] });

function isOnTheCalendar(day: string) {
  const time = Date.parse(day);
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(day);
}

const Day = z
  .string()
  .regex(/^\d{4}-\d{2}-\d{2}$/)
  .refine(isOnTheCalendar, 'No such day')
  .describe('The day, as YYYY-MM-DD');

export function createServer() {
  const server = new McpServer({ name: 'rooms', version: '1.1.0' });

  server.registerTool('rooms', { description: 'Name the meeting rooms' }, async () =>
    say('Attic, Cellar, Porch'),
  );

  server.registerTool(
    'book',
    {
      description: 'Book a room for a day',
      inputSchema: z.object({ room: z.string(), day: Day }),
    },
    async ({ room, day }) => say(`Booked ${room} for ${day}`),
  );

  return server;
}
