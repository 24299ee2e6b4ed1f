// A server on SDK v1, mounted with a table of sessions.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { WebStandardStreamableHTTPServerTransport as Transport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import { z } from 'zod';

// A real table also drops idle sessions,
// and ties each one to its user.
const sessions = new Map<string, Transport>();

// Not safe to deploy yet: nothing checks Host or Origin.
// See "Auth and trust".
export default {
  async fetch(request: Request) {
    const id = request.headers.get('mcp-session-id');
    if (id) {
      const known = sessions.get(id);
      return (
        known?.handleRequest(request) ??
        new Response(null, { status: 404 })
      );
    }
    const transport: Transport = new Transport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (id) =>
        void sessions.set(id, transport),
    });
    await createServer().connect(transport);
    return transport.handleRequest(request);
  },
};

function createServer() {
  const server = new McpServer({
    name: 'greeter',
    version: '0.1.0',
  });
  server.registerTool(
    'greet',
    {
      description: 'Say hello',
      inputSchema: { name: z.string() },
    },
    async ({ name }) => ({
      content: [{ type: 'text', text: `Hello, ${name}!` }],
    }),
  );
  return server;
}
