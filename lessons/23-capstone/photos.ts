// Mend this server.
import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const resized = new Set<string>();

function resize(file: string) {
  resized.add(file);
  process.stdout.write('.');
}

export function createServer() {
  const server = new McpServer({
    name: 'photos',
    version: '1.0.0',
  });

  server.registerTool(
    'resize',
    {
      description: 'Make thumbnails',
      inputSchema: z.object({ files: z.array(z.string()) }),
    },
    async ({ files }) => {
      files.forEach(resize);
      console.error(
        `Finished. ${resized.size} thumbnails so far.`,
      );
      return {
        content: [
          { type: 'text', text: `Resized ${files.join(', ')}` },
        ],
      };
    },
  );

  return server;
}
