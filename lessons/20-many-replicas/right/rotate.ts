import {
  acceptedContent,
  createRequestStateCodec,
  inputRequired,
  McpServer,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

// In production these come from your secret store, by way of process.env.
const OLD_KEY = 'the-old-lesson-key-that-protects-nothing';
const NEW_KEY = 'the-new-lesson-key-that-protects-nothing';

// The first one signs, and all of them verify.
const ring = [NEW_KEY, OLD_KEY].map((key) => createRequestStateCodec<string>({ key, ttlSeconds: 300 }));
const verify = (state: string, ctx: ServerContext) => Promise.any(ring.map((codec) => codec.verify(state, ctx)));

const Confirm = z.object({ sure: z.boolean() });
const say = (text: string) => ({ content: [{ type: 'text' as const, text }] });

export function createServer() {
  const server = new McpServer({ name: 'refunds', version: '0.1.0' }, { requestState: { verify } });

  server.registerTool(
    'refund',
    { description: 'Refund an order', inputSchema: z.object({ order: z.string() }) },
    async ({ order }, ctx) => {
      if (ctx.mcpReq.requestState() === order) {
        const answer = acceptedContent(ctx.mcpReq.inputResponses, 'confirm', Confirm);
        return say(answer?.sure ? `Refunded ${order}` : 'Nothing was refunded');
      }
      const message = `Refund ${order}?`;
      const confirm = inputRequired.elicit({ message, requestedSchema: Confirm });
      const requestState = await ring[0].mint(order);
      return inputRequired({ inputRequests: { confirm }, requestState });
    },
  );

  return server;
}
