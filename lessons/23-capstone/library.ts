import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const inputSchema = z.object({ topic: z.string() });
const say = (text: string) => ({
  content: [{ type: 'text' as const, text }],
});

export function createServer() {
  const server = new McpServer({
    name: 'library',
    version: '1.0.0',
  });

  server.registerTool(
    'define',
    { inputSchema },
    async ({ topic }) => say(`A line on ${topic}`),
  );

  server.registerTool(
    'research',
    { inputSchema },
    async ({ topic }, ctx) => {
      const progressToken = ctx.mcpReq._meta?.progressToken;
      for (
        let progress = 1;
        progressToken !== undefined && progress <= 2;
        progress++
      ) {
        const params = { progressToken, progress, total: 2 };
        await ctx.mcpReq.notify({
          method: 'notifications/progress',
          params,
        });
      }
      return say(`An essay on ${topic}`);
    },
  );

  return server;
}
