import { McpServer } from '@modelcontextprotocol/server';

export function createServer() {
  const server = new McpServer({
    name: 'notes',
    version: '0.1.0',
  });

  server.registerTool(
    'whoami',
    { description: 'Say who is calling' },
    async (ctx) => {
      // Set only when a gate in front of the server has
      // accepted a token.
      const auth = ctx.http?.authInfo;
      const text = auth
        ? `${auth.extra?.sub}, with a token for ${auth.resource}`
        : 'Nobody';
      return { content: [{ type: 'text', text }] };
    },
  );

  return server;
}
