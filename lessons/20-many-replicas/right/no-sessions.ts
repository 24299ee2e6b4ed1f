import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import { z } from 'zod';

function createServer() {
  const server = new McpServer({ name: 'greeter', version: '0.1.0' });
  server.registerTool(
    'greet',
    { description: 'Say hello', inputSchema: { name: z.string() } },
    async ({ name }) => ({ content: [{ type: 'text', text: `Hello, ${name}!` }] }),
  );
  return server;
}

async function serve(request: Request): Promise<Response> {
  if (request.method !== 'POST') {
    const error = { code: -32000, message: 'Only POST is served' };
    return Response.json({ jsonrpc: '2.0', id: null, error }, { status: 405, headers: { Allow: 'POST' } });
  }
  const server = createServer();
  const transport = new WebStandardStreamableHTTPServerTransport({
    enableJsonResponse: true,
    enableDnsRebindingProtection: true,
    allowedHosts: ['localhost:3000'],
    allowedOrigins: ['http://localhost:3000'],
  });
  await server.connect(transport);
  try {
    return await transport.handleRequest(request);
  } finally {
    await server.close();
  }
}

export default { fetch: serve };
