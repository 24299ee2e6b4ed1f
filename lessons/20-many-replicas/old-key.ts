// A replica that has only the old key.
import {
  acceptedContent,
  createRequestStateCodec,
  inputRequired,
  McpServer,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

const KEY = 'the-old-lesson-key-that-protects-nothing';
const codec = createRequestStateCodec<string>({
  key: KEY,
  ttlSeconds: 300,
});

const Confirm = z.object({ sure: z.boolean() });
const say = (text: string) => ({
  content: [{ type: 'text' as const, text }],
});

export function createServer() {
  const server = new McpServer(
    { name: 'refunds', version: '0.1.0' },
    { requestState: { verify: codec.verify } },
  );

  server.registerTool(
    'refund',
    {
      description: 'Refund an order',
      inputSchema: z.object({ order: z.string() }),
    },
    async ({ order }, ctx) => {
      if (ctx.mcpReq.requestState() === order) {
        const answer = acceptedContent(
          ctx.mcpReq.inputResponses,
          'confirm',
          Confirm,
        );
        return say(
          answer?.sure
            ? `Refunded ${order}`
            : 'Nothing was refunded',
        );
      }
      const message = `Refund ${order}?`;
      const confirm = inputRequired.elicit({
        message,
        requestedSchema: Confirm,
      });
      const requestState = await codec.mint(order);
      return inputRequired({
        inputRequests: { confirm },
        requestState,
      });
    },
  );

  return server;
}
