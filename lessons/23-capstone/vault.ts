import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const say = (text: string) => ({
  content: [{ type: 'text' as const, text }],
});

export function createServer() {
  const server = new McpServer({
    name: 'vault',
    version: '1.0.0',
  });

  server.registerTool(
    'back_up',
    {
      description: 'Copy a folder',
      inputSchema: z.object({ folder: z.string().min(1) }),
    },
    async ({ folder }) => {
      if (folder.startsWith('video/'))
        throw new Error(`No room for ${folder}`);
      if (folder.startsWith('home/'))
        throw new Error(`${folder} is locked`);
      if (folder.endsWith('.git'))
        throw new Error(`Copied ${folder} only in part`);
      if (folder.startsWith('mail/'))
        return { ...say(`Copied ${folder}`), isError: false };
      return say(`Copied ${folder}`);
    },
  );

  return server;
}
