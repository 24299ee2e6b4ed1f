import { createHash } from 'node:crypto';
import {
  acceptedContent,
  createRequestStateCodec,
  inputRequired,
  McpServer,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

// In production this comes from your secret store, by way of process.env.
const STATE_KEY = 'the-old-lesson-key-that-protects-nothing';

const key = createHash('sha256').update(`refunds:${STATE_KEY}`).digest();
const codec = createRequestStateCodec<{ order: string }>({ ttlSeconds: 5 * 60, key });

const Confirm = z.object({ sure: z.boolean() });
const say = (text: string) => ({ content: [{ type: 'text' as const, text }] });

export function createServer() {
  const server = new McpServer(
    { name: 'refunds', version: '0.1.0' },
    { requestState: { verify: (state, ctx) => codec.verify(state, ctx) } },
  );

  server.registerTool(
    'refund',
    { description: 'Refund an order', inputSchema: z.object({ order: z.string() }) },
    async ({ order }, ctx) => {
      if (ctx.mcpReq.requestState<{ order: string }>()?.order !== order) {
        const confirm = inputRequired.elicit({ message: `Refund ${order}?`, requestedSchema: Confirm });
        return inputRequired({ inputRequests: { confirm }, requestState: await codec.mint({ order }) });
      }
      const answer = acceptedContent(ctx.mcpReq.inputResponses, 'confirm', Confirm);
      return say(answer?.sure ? `Refunded ${order}` : 'Nothing was refunded');
    },
  );

  return server;
}
