// Mend this server.
import { randomUUID } from 'node:crypto';
import {
  createRequestStateCodec,
  inputRequired,
  inputResponse,
  McpServer,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

const key = randomUUID();
const codec = createRequestStateCodec<string>({
  key,
  ttlSeconds: 300,
  // Behind a gate, this ties each question to the user
  // who was asked.
  bind: (ctx) => `refund:${ctx.http?.authInfo?.extra?.sub}`,
});
const say = (text: string) => ({
  content: [{ type: 'text' as const, text }],
});

export function createServer() {
  const options = { requestState: { verify: codec.verify } };
  const server = new McpServer(
    { name: 'refunds', version: '1.0.0' },
    options,
  );

  server.registerTool(
    'refund',
    {
      description: 'Refund an order',
      inputSchema: z.object({ order: z.string() }),
    },
    async ({ order }, ctx) => {
      const answer = inputResponse(
        ctx.mcpReq.inputResponses,
        'confirm',
      );
      if (
        answer.kind === 'elicit' &&
        ctx.mcpReq.requestState() === order
      ) {
        const agreed =
          answer.action === 'accept' &&
          answer.content?.sure === true;
        // A yes can be sent again until it expires. Real code
        // must check whose order this is, and record the refund
        // in a shared store so that it is paid once.
        return say(
          agreed ? `Refunded ${order}` : 'Left as it was',
        );
      }
      const confirm = inputRequired.elicit({
        message: `Refund ${order}?`,
        requestedSchema: z.object({ sure: z.boolean() }),
      });
      const requestState = await codec.mint(order, ctx);
      return inputRequired({
        inputRequests: { confirm },
        requestState,
      });
    },
  );

  return server;
}
