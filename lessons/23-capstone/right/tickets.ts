import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const Ticket = z.object({
  title: z.string().describe('What is wrong, in one line'),
  urgency: z
    .union([z.literal('drop-everything'), z.literal('this-week'), z.literal('whenever')])
    .describe('How urgent it is'),
});

export function createServer() {
  const server = new McpServer({ name: 'tickets', version: '1.0.0' });

  server.registerTool(
    'file_ticket',
    { description: 'Report a problem to the help desk', inputSchema: Ticket },
    async ({ title, urgency }) => ({
      content: [{ type: 'text', text: `Filed ${title} under ${urgency}` }],
    }),
  );

  return server;
}
