// A v2 server whose tool has a question for the user.
import {
  acceptedContent,
  inputRequired,
  inputResponse,
  McpServer,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

const Form = z.object({ reason: z.string() });
const say = (text: string) => ({
  content: [{ type: 'text' as const, text }],
});

export function createServer() {
  const server = new McpServer({
    name: 'orders',
    version: '0.1.0',
  });

  server.registerTool(
    'return_order',
    { inputSchema: z.object({ order: z.number() }) },
    async ({ order }, ctx) => {
      const answers = ctx.mcpReq.inputResponses;
      const answer = inputResponse(answers, 'why');
      if (answer.kind !== 'elicit') {
        const why = inputRequired.elicit({
          message: `Why return order ${order}?`,
          requestedSchema: Form,
        });
        return inputRequired({ inputRequests: { why } });
      }
      if (answer.action !== 'accept')
        return say(`Kept: ${answer.action}`);
      const form = acceptedContent(answers, 'why', Form);
      if (!form)
        return { ...say('No reason given'), isError: true };
      return say(`Returned: ${form.reason}`);
    },
  );

  return server;
}
