// Mend this server.
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

function build() {
  const server = new McpServer({
    name: 'units',
    version: '2.0.0',
  });

  server.registerTool(
    'inches',
    {
      description: 'Turn feet into inches',
      inputSchema: z.object({ feet: z.number() }),
    },
    async ({ feet }) => ({
      content: [{ type: 'text', text: `${feet * 12} inches` }],
    }),
  );

  return server;
}

await build().connect(new StdioServerTransport());
