import { McpServer, ProtocolError } from '@modelcontextprotocol/server';
import { z } from 'zod';

export function createServer(): McpServer {
  const server = new McpServer({ name: 'edges', version: '0.1.0' });

  server.registerTool('total', {}, async () => ({ structuredContent: { total: 3 } }));

  server.registerTool('needs-roots', {}, async () => {
    throw new ProtocolError(-32021, 'Roots are needed', { requiredCapabilities: { roots: {} } });
  });

  server.registerTool(
    'route',
    { inputSchema: z.object({ region: z.string().meta({ 'x-mcp-header': 'Region' }) }) },
    async ({ region }) => ({ content: [{ type: 'text', text: region }] }),
  );

  server.registerResource('home', 'https://docs.example', {}, async (uri) => ({
    contents: [{ uri: uri.href, text: 'Home' }],
  }));

  return server;
}
