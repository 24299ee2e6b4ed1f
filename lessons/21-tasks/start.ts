import { McpServer } from '@modelcontextprotocol/server';
import {
  InMemoryTaskStore,
  TasksExtension,
} from '@modelcontextprotocol/server/ext/tasks';
import { z } from 'zod';

// Keep the tasks somewhere.

const say = (text: string) => ({
  content: [{ type: 'text' as const, text }],
});

export function createServer() {
  const server = new McpServer(
    { name: 'studio', version: '0.1.0' },
    { extensions: [] },
  );

  server.registerTool(
    'encode',
    {
      description: 'Encode a video',
      inputSchema: z.object({ video: z.string() }),
    },
    async ({ video }, ctx) => {
      // The client waits for all of this.
      return say(await encode(video));
    },
  );

  server.registerTool(
    'finish',
    {
      description: 'Let the pretend encoder finish a video',
      inputSchema: z.object({ video: z.string() }),
    },
    async ({ video }) => {
      gate(video).resolve();
      return say('OK');
    },
  );

  return server;
}

// The pretend encoder. Leave it as it is. A real one takes
// minutes, and this one waits until `finish` names the video.
const gates = new Map<string, PromiseWithResolvers<void>>();

function gate(video: string) {
  const found = gates.get(video) ?? Promise.withResolvers<void>();
  gates.set(video, found);
  return found;
}

async function encode(video: string) {
  await gate(video).promise;
  return `Encoded ${video}`;
}
