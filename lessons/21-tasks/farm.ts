// The server for the polling client. Its work moves on with
// each poll, and it refuses a poll that comes too soon.
import { McpServer } from '@modelcontextprotocol/server';
import {
  InMemoryTaskStore,
  type TaskAccess,
  TasksExtension,
} from '@modelcontextprotocol/server/ext/tasks';
import { z } from 'zod';

type Job = {
  video: string;
  pollsLeft: number;
  notBefore: number;
};

const POLL_MS = 100;
const jobs = new Map<string, Job>();

const say = (text: string) => ({
  content: [{ type: 'text' as const, text }],
});

class Farm extends InMemoryTaskStore {
  override async get(taskId: string, access?: TaskAccess) {
    const job = jobs.get(taskId);
    if (job) await this.moveOn(taskId, job);
    const task = await super.get(taskId, access);
    return task && { ...task, pollIntervalMs: POLL_MS };
  }

  async moveOn(taskId: string, job: Job) {
    const task = this.handle(taskId);

    if (performance.now() < job.notBefore)
      throw new Error(
        'Polled sooner than the latest pollIntervalMs',
      );
    // Timers are not exact, so most of the wait will do.
    job.notBefore = performance.now() + POLL_MS * 0.75;

    if (--job.pollsLeft > 0) return;
    if (job.video.endsWith('.raw'))
      return task.fail({
        code: -32603,
        message: 'Internal error',
      });
    if (job.video.endsWith('.old')) return this.cancel(taskId);
    return task.complete(say(`Encoded ${job.video} on the farm`));
  }
}

const tasks = new TasksExtension(new Farm());

export function createServer() {
  const server = new McpServer(
    { name: 'farm', version: '0.1.0' },
    { extensions: [tasks] },
  );

  server.registerTool(
    'encode',
    { inputSchema: z.object({ video: z.string() }) },
    async ({ video }, ctx) => {
      if (video.endsWith('.gif'))
        return say(`Encoded ${video} at once`);
      const created = await tasks.create(ctx, {
        pollIntervalMs: 1,
      });
      const pollsLeft = video.endsWith('.mov') ? 3 : 1;
      jobs.set(created.taskId, {
        video,
        pollsLeft,
        notBefore: 0,
      });
      return created;
    },
  );

  return server;
}
