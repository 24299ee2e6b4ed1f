// The server behind the pretend proxy. A build goes on until
// another call finishes it.
import {
  createMcpHandler,
  McpServer,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

const inputSchema = z.object({ site: z.string() });
const events = new Map<string, PromiseWithResolvers<void>>();

function event(name: string) {
  const known = events.get(name) ?? Promise.withResolvers<void>();
  events.set(name, known);
  return known;
}

const say = (text: string) => ({
  content: [{ type: 'text' as const, text }],
});

function createServer() {
  const server = new McpServer({
    name: 'builder',
    version: '1.0.0',
  });

  server.registerTool(
    'build',
    { inputSchema },
    async ({ site }, ctx) => {
      const progressToken = ctx.mcpReq._meta?.progressToken;
      if (progressToken !== undefined) {
        await ctx.mcpReq.notify({
          method: 'notifications/progress',
          params: {
            progressToken,
            progress: 1,
            message: `Building ${site}`,
          },
        });
      }
      event(`started ${site}`).resolve();
      await event(`finished ${site}`).promise;
      return say(`Built ${site}`);
    },
  );

  server.registerTool(
    'watch',
    { inputSchema },
    async ({ site }) => {
      await event(`started ${site}`).promise;
      return say(`The build of ${site} has started`);
    },
  );

  server.registerTool(
    'finish',
    { inputSchema },
    async ({ site }) => {
      event(`finished ${site}`).resolve();
      return say('Finishing');
    },
  );

  return server;
}

export default createMcpHandler(createServer);
