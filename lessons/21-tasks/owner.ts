import { McpServer } from '@modelcontextprotocol/server';
import {
  InMemoryTaskStore,
  type TaskHandle,
  TasksExtension,
} from '@modelcontextprotocol/server/ext/tasks';
import { z } from 'zod';

const store = new InMemoryTaskStore();
const tasks = new TasksExtension(store);

const say = (text: string) => ({
  content: [{ type: 'text' as const, text }],
});

async function work(task: TaskHandle, video: string) {
  await task.complete(say(await encode(video)));
}

export function createServer() {
  const server = new McpServer(
    { name: 'studio', version: '0.1.0' },
    { extensions: [tasks] },
  );

  server.registerTool(
    'encode',
    {
      description: 'Encode a video',
      inputSchema: z.object({ video: z.string() }),
    },
    async ({ video }, ctx) => {
      const created = await tasks.create(ctx);
      work(store.handle(created.taskId), video).catch(
        console.error,
      );
      return created;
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
