import { McpServer } from '@modelcontextprotocol/server';

// Each replica runs this file for itself,
// and gets its own copy of these two.
const replica = crypto.randomUUID().slice(0, 4);
let calls = 0;

export function createServer() {
  const server = new McpServer({
    name: 'fleet',
    version: '0.1.0',
  });

  server.registerTool(
    'count',
    { description: 'Count the calls so far' },
    async () => {
      calls += 1;
      return {
        content: [
          {
            type: 'text',
            text: `Call ${calls} on replica ${replica}`,
          },
        ],
      };
    },
  );

  return server;
}
