import {
  createRequestStateCodec,
  inputRequired,
  inputResponse,
  McpServer,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

// A real server loads a secret key,
// and passes `bind` to tie the state to a user.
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
    { name: 'asks', version: '0.1.0' },
    options,
  );

  server.registerTool(
    'deploy',
    { description: 'Ask, then deploy' },
    async (ctx) => {
      const answer = inputResponse(
        ctx.mcpReq.inputResponses,
        'confirm',
      );
      if (
        answer.kind === 'elicit' &&
        ctx.mcpReq.requestState() === 'asked'
      ) {
        const isSure =
          answer.action === 'accept' &&
          answer.content?.sure === true;
        return say(isSure ? 'Deployed' : 'Not deployed');
      }
      const requestedSchema = z.object({ sure: z.boolean() });
      const confirm = inputRequired.elicit({
        message: 'Deploy?',
        requestedSchema,
      });
      const requestState = await codec.mint('asked');
      return inputRequired({
        inputRequests: { confirm },
        requestState,
      });
    },
  );

  server.registerTool(
    'where',
    { description: "Name the client's roots" },
    async (ctx) => {
      const answer = inputResponse(
        ctx.mcpReq.inputResponses,
        'roots',
      );
      if (answer.kind === 'roots')
        return say(answer.roots.map(({ uri }) => uri).join('\n'));
      return inputRequired({
        inputRequests: { roots: inputRequired.listRoots() },
      });
    },
  );

  server.registerTool(
    'slogan',
    { description: "Use the client's model" },
    async (ctx) => {
      const answer = inputResponse(
        ctx.mcpReq.inputResponses,
        'draft',
      );
      if (answer.kind === 'sampling')
        return say(JSON.stringify(answer.result.content));
      const draft = inputRequired.createMessage({
        messages: [
          {
            role: 'user',
            content: { type: 'text', text: 'A slogan for tea' },
          },
        ],
        maxTokens: 20,
      });
      return inputRequired({ inputRequests: { draft } });
    },
  );

  return server;
}
