import {
  inputRequired,
  inputResponse,
  McpServer,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

export function createServer() {
  const server = new McpServer({
    name: 'asks',
    version: '0.1.0',
  });

  server.registerTool(
    'deploy',
    { description: 'Ask, then deploy' },
    async (ctx) => {
      const answer = inputResponse(
        ctx.mcpReq.inputResponses,
        'confirm',
      );
      if (answer.kind === 'elicit') {
        const isSure =
          answer.action === 'accept' &&
          answer.content?.sure === true;
        const text = isSure ? 'Deployed' : 'Not deployed';
        return { content: [{ type: 'text', text }] };
      }
      const requestedSchema = z.object({ sure: z.boolean() });
      const confirm = inputRequired.elicit({
        message: 'Deploy?',
        requestedSchema,
      });
      return inputRequired({ inputRequests: { confirm } });
    },
  );

  return server;
}
