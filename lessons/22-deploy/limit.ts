import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const MINUTE = 60_000;

const say = (text: string) => ({
  content: [{ type: 'text' as const, text }],
});

export function createServer() {
  const server = new McpServer({
    name: 'mailer',
    version: '1.0.0',
  });
  server.registerTool(
    'invite',
    { inputSchema: z.object({ name: z.string() }) },
    async ({ name }, ctx) => {
      const user = String(ctx.http?.authInfo?.extra?.sub);
      // Count this call, or refuse it.
      return say(`Invited ${name}`);
    },
  );
  return server;
}
