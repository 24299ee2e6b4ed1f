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

async function work(task: TaskHandle, videos: string[]) {
  for (const video of videos) {
    await encode(video);
  }
  await task.complete(say(`Encoded ${videos.length} videos`));
}

export function createServer() {
  const server = new McpServer(
    { name: 'studio', version: '0.1.0' },
    { extensions: [tasks] },
  );

  server.registerTool(
    'encode_all',
    {
      description: 'Encode videos, one after another',
      inputSchema: z.object({ videos: z.array(z.string()) }),
    },
    async ({ videos }, ctx) => {
      const created = await tasks.create(ctx);
      work(store.handle(created.taskId), videos).catch(
        console.error,
      );
      return created;
    },
  );

  server.registerTool(
    'started',
    { description: 'Name the videos that were started' },
    async () => say(started.join(', ')),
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
const started: string[] = [];
const gates = new Map<string, PromiseWithResolvers<void>>();

function gate(video: string) {
  const found = gates.get(video) ?? Promise.withResolvers<void>();
  gates.set(video, found);
  return found;
}

async function encode(video: string) {
  started.push(video);
  await gate(video).promise;
  return `Encoded ${video}`;
}
