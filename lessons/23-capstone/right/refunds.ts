import {
  createRequestStateCodec,
  inputRequired,
  inputResponse,
  McpServer,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

// The bench has no environment. In production, read the key from a secret store, with no fallback.
const BENCH_KEY = 'c1f07be2a94d4e6b8d3a5f19e7c2b0846a1d9f3e5b7c4a20';
const codec = createRequestStateCodec<string>({
  key: new TextEncoder().encode(BENCH_KEY),
  ttlSeconds: 120,
  bind: (ctx) => JSON.stringify([ctx.http?.authInfo?.extra?.sub]),
});
const say = (text: string) => ({ content: [{ type: 'text' as const, text }] });

export function createServer() {
  const options = { requestState: { verify: codec.verify } };
  const server = new McpServer({ name: 'refunds', version: '1.0.0' }, options);

  server.registerTool(
    'refund',
    { description: 'Refund an order', inputSchema: z.object({ order: z.string() }) },
    async ({ order }, ctx) => {
      const answer = inputResponse(ctx.mcpReq.inputResponses, 'confirm');
      if (answer.kind === 'elicit' && ctx.mcpReq.requestState() === order) {
        const agreed = answer.action === 'accept' && answer.content?.sure === true;
        return say(agreed ? `Refunded ${order}` : 'Left as it was');
      }
      const confirm = inputRequired.elicit({
        message: `Refund ${order}?`,
        requestedSchema: z.object({ sure: z.boolean() }),
      });
      const requestState = await codec.mint(order, ctx);
      return inputRequired({ inputRequests: { confirm }, requestState });
    },
  );

  return server;
}
