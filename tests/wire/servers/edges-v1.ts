import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';

export function createServer(): McpServer {
  const server = new McpServer({ name: 'edges', version: '0.1.0' }, { capabilities: { prompts: {} } });

  server.registerTool('page', { inputSchema: { number: z.number().optional() } }, async ({ number }) => ({
    content: [{ type: 'text', text: `Page ${number ?? 1}` }],
  }));

  return server;
}
