// The tools, resources and prompts that the conformance suite calls by name, for revision 2026-07-28.
import {
  completable,
  createMcpHandler,
  createRequestStateCodec,
  inputRequired,
  McpServer,
  ResourceTemplate,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';
const SILENCE = 'UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQAAAAA=';

const codec = createRequestStateCodec<number>({ key: 'a-fixture-key-that-protects-nothing' });
const text = (words: string) => ({ type: 'text' as const, text: words });
const say = (words: string) => ({ content: [text(words)] });
const image = { type: 'image' as const, data: PIXEL, mimeType: 'image/png' };
const embedded = (uri: string) => ({
  type: 'resource' as const,
  resource: { uri, mimeType: 'text/plain', text: 'Embedded text' },
});
const form = (field: string, schema: z.ZodType = z.string()) =>
  inputRequired.elicit({ message: `Give ${field}`, requestedSchema: z.object({ [field]: schema }) });
const sample = inputRequired.createMessage({ messages: [{ role: 'user', content: text('Say hi') }], maxTokens: 50 });
const roots = inputRequired.listRoots();

type Questions = NonNullable<Parameters<typeof inputRequired>[0]['inputRequests']>;

/** Asks each round of questions in turn. With several rounds, or `isSigned`, signed state counts them. */
async function interview(ctx: ServerContext, rounds: Questions[], isSigned = rounds.length > 1) {
  const answers = ctx.mcpReq.inputResponses ?? {};
  let round = ctx.mcpReq.requestState<number>() ?? 0;
  if (Object.keys(rounds[round] ?? {}).every((key) => key in answers)) round += 1;
  if (round >= rounds.length) return undefined;
  return inputRequired({ inputRequests: rounds[round], requestState: isSigned ? await codec.mint(round) : undefined });
}

function addTools(server: McpServer) {
  const tool = (name: string, handler: (ctx: ServerContext) => unknown) =>
    server.registerTool(`test_${name}`, { description: `The suite's ${name}` }, handler as never);
  const asking = (name: string, rounds: Questions[], isSigned?: boolean) =>
    tool(name, async (ctx) => {
      return (await interview(ctx, rounds, isSigned)) ?? say(`state-ok: ${JSON.stringify(ctx.mcpReq.inputResponses)}`);
    });

  tool('simple_text', () => say('Plain text'));
  tool('image_content', () => ({ content: [image] }));
  tool('audio_content', () => ({ content: [{ type: 'audio', data: SILENCE, mimeType: 'audio/wav' }] }));
  tool('embedded_resource', () => ({ content: [embedded('test://embedded-resource')] }));
  tool('multiple_content_types', () => ({ content: [text('Three kinds'), image, embedded('test://mixed')] }));
  tool('error_handling', () => Promise.reject(new Error('This tool always fails')));
  tool('logging_tool', async (ctx) => (await ctx.mcpReq.log('info', 'Working'), say('Logged')));
  tool('trigger_tool_change', () => (handler.notify.toolsChanged(), say('Announced')));
  tool('trigger_prompt_change', () => (handler.notify.promptsChanged(), say('Announced')));
  tool('tool_with_progress', async ({ mcpReq }) => {
    const progressToken = mcpReq._meta?.progressToken;
    for (const progress of progressToken === undefined ? [] : [0, 50, 100]) {
      await mcpReq.notify({ method: 'notifications/progress', params: { progressToken, progress, total: 100 } });
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    return say('Finished');
  });

  const confirm = form('ok', z.boolean());
  asking('missing_capability', [{ draft: sample }]);
  asking('streaming_elicitation', [{ confirm }]);
  asking('input_required_result_elicitation', [{ user_name: form('name') }]);
  asking('input_required_result_sampling', [{ capital_question: sample }]);
  asking('input_required_result_list_roots', [{ client_roots: roots }]);
  asking('input_required_result_request_state', [{ confirm }], true);
  asking('input_required_result_tampered_state', [{ confirm }], true);
  asking(
    'input_required_result_multiple_inputs',
    [{ user_name: form('name'), greeting: sample, client_roots: roots }],
    true,
  );
  asking('input_required_result_multi_round', [{ step1: form('name') }, { step2: form('color') }]);
  tool('input_required_result_capabilities', async (ctx) => {
    const declared = server.server.getClientCapabilities() ?? {};
    const questions = { ...(declared.sampling && { sample }), ...(declared.elicitation && { confirm }) };
    return (await interview(ctx, [questions])) ?? say('Asked what could be asked');
  });
}

function addResources(server: McpServer) {
  const about = (mimeType: string) => ({ description: `A sample of ${mimeType}`, mimeType });
  server.registerResource('text', 'test://static-text', about('text/plain'), ({ href }) => ({
    contents: [{ uri: href, mimeType: 'text/plain', text: 'Static text' }],
  }));
  server.registerResource('binary', 'test://static-binary', about('image/png'), ({ href }) => ({
    contents: [{ uri: href, mimeType: 'image/png', blob: PIXEL }],
  }));
  const template = new ResourceTemplate('test://template/{id}/data', { list: undefined });
  server.registerResource('data', template, about('application/json'), ({ href }, { id }) => ({
    contents: [{ uri: href, mimeType: 'application/json', text: JSON.stringify({ id }) }],
  }));
}

function addPrompts(server: McpServer) {
  const from = <Content>(...blocks: Content[]) => ({
    messages: blocks.map((content) => ({ role: 'user' as const, content })),
  });
  const description = 'A prompt for the suite';
  const pair = z.object({ arg1: completable(z.string(), (start) => [`${start}is`]), arg2: z.string() });
  server.registerPrompt('test_simple_prompt', { description }, () => from(text('A plain prompt')));
  server.registerPrompt('test_prompt_with_image', { description }, () => from(image));
  server.registerPrompt('test_prompt_with_arguments', { description, argsSchema: pair }, ({ arg1, arg2 }) =>
    from(text(`${arg1} and ${arg2}`)),
  );
  server.registerPrompt(
    'test_prompt_with_embedded_resource',
    { description, argsSchema: z.object({ resourceUri: z.string() }) },
    ({ resourceUri }) => from(embedded(resourceUri)),
  );
  server.registerPrompt('test_input_required_result_prompt', { description }, async (ctx) => {
    return (await interview(ctx as ServerContext, [{ user_context: form('context') }])) ?? from(text('With context'));
  });
}

export function createServer() {
  const options = { capabilities: { logging: {} }, requestState: { verify: codec.verify } };
  const server = new McpServer({ name: 'conformance', version: '1.0.0' }, options);
  addTools(server);
  addResources(server);
  addPrompts(server);
  return server;
}

// The file mounts itself, because only a handler can tell listen streams of a change.
const handler = createMcpHandler(createServer);
export default handler;
