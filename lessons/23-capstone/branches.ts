import {
  createRequestStateCodec,
  inputRequired,
  inputResponse,
  McpServer,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

// In real life, load the key from your secret store.
const key = 'a-lesson-key-that-protects-nothing';
const codec = createRequestStateCodec<string>({
  key,
  ttlSeconds: 300,
});
const say = (text: string) => ({
  content: [{ type: 'text' as const, text }],
});

export function createServer() {
  const options = { requestState: { verify: codec.verify } };
  const server = new McpServer(
    { name: 'branches', version: '1.0.0' },
    options,
  );

  server.registerTool(
    'delete_branch',
    {
      description: 'Delete a branch',
      inputSchema: z.object({ branch: z.string() }),
    },
    async ({ branch }, ctx) => {
      const ask = async (message: string, state: string) => {
        const requestedSchema = z.object({ sure: z.boolean() });
        const confirm = inputRequired.elicit({
          message,
          requestedSchema,
        });
        const requestState = await codec.mint(state);
        return inputRequired({
          inputRequests: { confirm },
          requestState,
        });
      };
      const [first, second] = [
        `first:${branch}`,
        `second:${branch}`,
      ];
      const state = ctx.mcpReq.requestState();
      const answer = inputResponse(
        ctx.mcpReq.inputResponses,
        'confirm',
      );
      if (
        answer.kind !== 'elicit' ||
        (state !== first && state !== second)
      ) {
        return ask(`Delete ${branch}?`, first);
      }
      const agreed =
        answer.action === 'accept' &&
        answer.content?.sure === true;
      if (!agreed) return say(`Kept ${branch}`);
      if (state === first && branch.startsWith('release/')) {
        return ask('It is a release branch. Really?', second);
      }
      return say(`Deleted ${branch}`);
    },
  );

  return server;
}
