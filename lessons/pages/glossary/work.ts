import { McpServer } from '@modelcontextprotocol/server';

const say = (text: string) => ({
  content: [{ type: 'text' as const, text }],
});
let runs = 0;

export function createServer() {
  runs += 1;
  const server = new McpServer({
    name: 'work',
    version: '0.1.0',
  });

  server.registerTool(
    'runs',
    { description: "Count the factory's runs" },
    async () => say(`Factory runs in this process: ${runs}`),
  );

  server.registerTool(
    'brew',
    { description: 'Make tea, slowly' },
    async (ctx) => {
      const { signal, _meta } = ctx.mcpReq;
      const progressToken = _meta?.progressToken;
      for (
        let progress = 1;
        progress <= 3 && !signal.aborted;
        progress++
      ) {
        if (progressToken !== undefined) {
          const params = { progressToken, progress, total: 3 };
          await ctx.mcpReq.notify({
            method: 'notifications/progress',
            params,
          });
        }
        await new Promise((resolve) => setTimeout(resolve, 200));
      }
      return say('Tea is ready');
    },
  );

  return server;
}
