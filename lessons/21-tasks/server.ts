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
      // The longer the video, the longer the client waits.
      await new Promise((done) => setTimeout(done, minutes * 50));
      ctx.mcpReq.signal.throwIfAborted();
      return {
        content: [{ type: 'text', text: `Encoded ${video}` }],
      };
    },
  );

  return server;
}
