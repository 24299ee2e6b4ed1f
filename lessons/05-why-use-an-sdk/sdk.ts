// The same three tools as raw.mjs,
// on both transports and in both eras.
import {
  createRequestStateCodec,
  inputRequired,
  inputResponse,
  McpServer,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

const codec = createRequestStateCodec<string>({
  // A new key for each process.
  // Replicas need one shared key, from a secret store.
  key: crypto.getRandomValues(new Uint8Array(32)),
  ttlSeconds: 300,
  // Behind a token gate, one user's state is no good to another.
  bind: (ctx) =>
    JSON.stringify([
      ctx.mcpReq.method,
      ctx.http?.authInfo?.extra?.sub,
    ]),
});
const say = (text: string) => ({
  content: [{ type: 'text' as const, text }],
});

export function createServer() {
  const server = new McpServer(
    { name: 'demo', version: '0.1.0' },
    { requestState: { verify: codec.verify } },
  );

  server.registerTool(
    'greet',
    {
      description: 'Say hello to a person',
      inputSchema: z.object({ name: z.string() }),
    },
    async ({ name }) => say(`Hello, ${name}!`),
  );

  server.registerTool(
    'deploy',
    {
      description: 'Deploy, once the user has agreed',
      inputSchema: z.object({ target: z.string() }),
    },
    async ({ target }, ctx) => {
      const answer = inputResponse(
        ctx.mcpReq.inputResponses,
        'confirm',
      );
      if (
        answer.kind === 'elicit' &&
        ctx.mcpReq.requestState() === target
      ) {
        const isSure =
          answer.action === 'accept' &&
          answer.content?.sure === true;
        return say(
          isSure
            ? `Deployed to ${target}`
            : 'Nothing was deployed',
        );
      }
      const requestedSchema = z.object({ sure: z.boolean() });
      const confirm = inputRequired.elicit({
        message: `Deploy to ${target}?`,
        requestedSchema,
      });
      return inputRequired({
        inputRequests: { confirm },
        requestState: await codec.mint(target, ctx),
      });
    },
  );

  server.registerTool(
    'countdown',
    { description: 'Count down from three' },
    async () => {
      await new Promise((resolve) => setTimeout(resolve, 1500));
      return say('Lift-off');
    },
  );

  return server;
}
