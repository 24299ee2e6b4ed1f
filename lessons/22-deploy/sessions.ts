import { createMcpHonoApp } from '@modelcontextprotocol/hono';
import {
  createMcpHandler,
  inputRequired,
  inputResponse,
  isLegacyRequest,
  McpServer,
  WebStandardStreamableHTTPServerTransport as Transport,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

const handler = createMcpHandler(createServer);
const sessions = new Map<string, Transport>();

async function route(request: Request): Promise<Response> {
  return handler.fetch(request);
}

const app = createMcpHonoApp();
app.all('/mcp', (c) => route(c.req.raw));
export default app;

const say = (text: string) => ({
  content: [{ type: 'text' as const, text }],
});

function createServer() {
  const server = new McpServer({
    name: 'pages',
    version: '1.0.0',
  });
  server.registerTool(
    'erase',
    { inputSchema: z.object({ page: z.string() }) },
    async ({ page }, { mcpReq }) => {
      const answer = inputResponse(mcpReq.inputResponses, 'sure');
      if (answer.kind === 'elicit') {
        const yes = answer.action === 'accept';
        return say(yes ? `Erased ${page}` : `Kept ${page}`);
      }
      const sure = inputRequired.elicit({
        message: `Erase ${page}?`,
        requestedSchema: { type: 'object', properties: {} },
      });
      return inputRequired({ inputRequests: { sure } });
    },
  );
  return server;
}
