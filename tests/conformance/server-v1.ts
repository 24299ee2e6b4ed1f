// The tools, resources and prompts that the conformance suite calls by name, for revision 2025-11-25.
import { completable } from '@modelcontextprotocol/sdk/server/completable.js';
import { McpServer, ResourceTemplate } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SubscribeRequestSchema, UnsubscribeRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';
const SILENCE = 'UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQAAAAA=';

const text = (words: string) => ({ type: 'text' as const, text: words });
const say = (words: string) => ({ content: [text(words)] });
const image = { type: 'image' as const, data: PIXEL, mimeType: 'image/png' };
const embedded = (uri: string) => ({
  type: 'resource' as const,
  resource: { uri, mimeType: 'text/plain', text: 'Embedded text' },
});
const pause = () => new Promise((resolve) => setTimeout(resolve, 50));

const WITH_DEFAULTS = {
  name: { type: 'string', default: 'John Doe' },
  age: { type: 'integer', default: 30 },
  score: { type: 'number', default: 95.5 },
  status: { type: 'string', enum: ['active', 'inactive', 'pending'], default: 'active' },
  verified: { type: 'boolean', default: true },
};
const plain = { type: 'string', enum: ['option1', 'option2', 'option3'] };
const titled = [1, 2, 3].map((number) => ({ const: `value${number}`, title: `Choice ${number}` }));
const WITH_ENUMS = {
  untitledSingle: plain,
  titledSingle: { type: 'string', oneOf: titled },
  legacyEnum: { type: 'string', enum: ['opt1', 'opt2', 'opt3'], enumNames: ['One', 'Two', 'Three'] },
  untitledMulti: { type: 'array', items: plain },
  titledMulti: { type: 'array', items: { anyOf: titled } },
};

function addTools(server: McpServer) {
  const description = 'A tool for the suite';
  const tool = (name: string, handler: Parameters<typeof server.registerTool<never, undefined>>[2]) =>
    server.registerTool(`test_${name}`, { description }, handler);
  const elicit = async (message: string, properties: object, relatedRequestId: string | number) => {
    const requestedSchema = { type: 'object', properties } as never;
    return say(JSON.stringify(await server.server.elicitInput({ message, requestedSchema }, { relatedRequestId })));
  };

  tool('simple_text', () => say('Plain text'));
  tool('image_content', () => ({ content: [image] }));
  tool('audio_content', () => ({ content: [{ type: 'audio', data: SILENCE, mimeType: 'audio/wav' }] }));
  tool('embedded_resource', () => ({ content: [embedded('test://embedded-resource')] }));
  tool('multiple_content_types', () => ({ content: [text('Three kinds'), image, embedded('test://mixed')] }));
  tool('error_handling', () => Promise.reject(new Error('This tool always fails')));
  tool('elicitation_sep1034_defaults', ({ requestId }) => elicit('Check these', WITH_DEFAULTS, requestId));
  tool('elicitation_sep1330_enums', ({ requestId }) => elicit('Choose', WITH_ENUMS, requestId));
  tool('tool_with_logging', async ({ sendNotification }) => {
    for (const data of ['Started', 'Working', 'Finished']) {
      await sendNotification({ method: 'notifications/message', params: { level: 'info', data } });
      await pause();
    }
    return say('Logged');
  });
  tool('tool_with_progress', async ({ sendNotification, _meta }) => {
    const progressToken = _meta?.progressToken ?? 0;
    for (const progress of [0, 50, 100]) {
      await sendNotification({ method: 'notifications/progress', params: { progressToken, progress, total: 100 } });
      await pause();
    }
    return say('Finished');
  });
  server.registerTool('test_elicitation', { description, inputSchema: { message: z.string() } }, ({ message }, extra) =>
    elicit(message, { username: { type: 'string' }, email: { type: 'string' } }, extra.requestId),
  );
  server.registerTool(
    'test_sampling',
    { description, inputSchema: { prompt: z.string() } },
    async ({ prompt }, extra) => {
      const request = { messages: [{ role: 'user' as const, content: text(prompt) }], maxTokens: 100 };
      return say(JSON.stringify(await server.server.createMessage(request, { relatedRequestId: extra.requestId })));
    },
  );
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
  const watched = new Set<string>();
  server.server.setRequestHandler(SubscribeRequestSchema, ({ params }) => (watched.add(params.uri), {}));
  server.server.setRequestHandler(UnsubscribeRequestSchema, ({ params }) => (watched.delete(params.uri), {}));
}

function addPrompts(server: McpServer) {
  const from = <Content>(content: Content) => ({ messages: [{ role: 'user' as const, content }] });
  const description = 'A prompt for the suite';
  const pair = { arg1: completable(z.string(), (start) => [`${start}is`]), arg2: z.string() };
  server.registerPrompt('test_simple_prompt', { description }, () => from(text('A plain prompt')));
  server.registerPrompt('test_prompt_with_image', { description }, () => from(image));
  server.registerPrompt('test_prompt_with_arguments', { description, argsSchema: pair }, ({ arg1, arg2 }) =>
    from(text(`${arg1} and ${arg2}`)),
  );
  server.registerPrompt(
    'test_prompt_with_embedded_resource',
    { description, argsSchema: { resourceUri: z.string() } },
    ({ resourceUri }) => from(embedded(resourceUri)),
  );
}

export function createServer() {
  const capabilities = { logging: {}, resources: { subscribe: true } };
  const server = new McpServer({ name: 'conformance', version: '1.0.0' }, { capabilities });
  addTools(server);
  addResources(server);
  addPrompts(server);
  return server;
}
