import { setTimeout as sleep } from 'node:timers/promises';
import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

export function createServer() {
  const server = new McpServer({
    name: 'studio',
    version: '0.1.0',
  });

  server.registerTool(
    'encode',
    {
      description: 'Encode a video',
      inputSchema: z.object({
        video: z.string(),
        minutes: z.number(),
      }),
    },
    async ({ video, minutes }, ctx) => {
      const { signal } = ctx.mcpReq;
      // The longer the video, the longer the client waits.
      await sleep(minutes * 50, undefined, { signal });
      return {
        content: [{ type: 'text', text: `Encoded ${video}` }],
      };
    },
  );

  return server;
}
