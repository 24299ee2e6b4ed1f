import { McpServer } from '@modelcontextprotocol/server';

// No sign-in yet. notes.ts is this server with a gate.
export function createServer() {
  const server = new McpServer({
    name: 'notes',
    version: '0.1.0',
  });
  server.registerTool(
    'list_notes',
    { description: "List the user's notes" },
    async (ctx) => {
      const user = ctx.http?.authInfo?.extra?.sub;
      const text = user
        ? `Notes of ${user}: Buy milk`
        : 'Whose notes? Nobody has signed in';
      return { content: [{ type: 'text', text }] };
    },
  );
  return server;
}
