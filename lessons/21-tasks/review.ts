import {
  acceptedContent,
  inputRequired,
  McpServer,
} from '@modelcontextprotocol/server';
import {
  InMemoryTaskStore,
  type TaskHandle,
  TasksExtension,
} from '@modelcontextprotocol/server/ext/tasks';
import { z } from 'zod';

const store = new InMemoryTaskStore();
const tasks = new TasksExtension(store);

const Rating = z.object({ stars: z.number() });

async function work(task: TaskHandle) {
  const rating = inputRequired.elicit({
    message: 'How good is the preview?',
    requestedSchema: Rating,
  });
  const answers = await task
    .requireInput({ rating })
    .catch(() => undefined);
  const form = acceptedContent(answers, 'rating', Rating);
  const text = form ? `Stars: ${form.stars}` : 'Not rated';
  await task.complete({ content: [{ type: 'text', text }] });
}

export function createServer() {
  const server = new McpServer(
    { name: 'studio', version: '0.1.0' },
    { extensions: [tasks] },
  );

  server.registerTool(
    'review',
    { description: 'Have the user rate a preview' },
    async (ctx) => {
      const created = await tasks.create(ctx);
      work(store.handle(created.taskId)).catch(console.error);
      return created;
    },
  );

  return server;
}
