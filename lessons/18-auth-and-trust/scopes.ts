import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const notes = ['Buy milk'];
const list = () => ({
  content: [{ type: 'text' as const, text: notes.join(', ') }],
});

export function createServer() {
  const server = new McpServer({
    name: 'notes',
    version: '0.1.0',
  });

  server.registerTool(
    'list_notes',
    { description: 'List the notes' },
    async () => list(),
  );

  server.registerTool(
    'add_note',
    {
      description: 'Add a note',
      inputSchema: z.object({ text: z.string() }),
      // Any token will do, so far.
    },
    async ({ text }) => {
      notes.push(text);
      return list();
    },
  );

  return server;
}
