import {
  completable,
  McpServer,
  ResourceNotFoundError,
  ResourceTemplate,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

const books = new Map([
  ['dracula', 'Letters and fangs'],
  ['dune', 'Sand and spice'],
  ['emma', 'Matchmaking'],
]);
const titles = (prefix: string) =>
  [...books.keys()].filter((t) => t.startsWith(prefix));

export function createServer() {
  const server = new McpServer({
    name: 'library',
    version: '0.1.0',
  });

  server.registerTool(
    'find',
    {
      description: 'Find a book',
      inputSchema: z.object({ prefix: z.string() }),
    },
    async ({ prefix }) => {
      const [name] = titles(prefix);
      if (!name)
        throw new Error(
          `No title starts with ${prefix}. Try fewer letters.`,
        );
      return {
        content: [
          { type: 'text', text: `Found ${name}` },
          {
            type: 'resource_link',
            name,
            uri: `library://books/${name}`,
          },
        ],
      };
    },
  );

  server.registerTool(
    'count',
    {
      description: 'Count the books',
      outputSchema: z.object({ books: z.number() }),
    },
    async () => {
      const structuredContent = { books: books.size };
      const text = JSON.stringify(structuredContent);
      return {
        content: [{ type: 'text', text }],
        structuredContent,
      };
    },
  );

  server.registerResource(
    'hours',
    'library://hours',
    { cacheHint: { ttlMs: 60_000, cacheScope: 'public' } },
    async (uri) => ({
      contents: [{ uri: uri.href, text: 'Nine to five' }],
    }),
  );

  server.registerResource(
    'book',
    new ResourceTemplate('library://books/{title}', {
      list: undefined,
    }),
    { description: 'What a book is about' },
    async (uri, { title }) => {
      const text = books.get(String(title));
      if (!text) throw new ResourceNotFoundError(uri.href);
      return { contents: [{ uri: uri.href, text }] };
    },
  );

  server.registerPrompt(
    'review',
    {
      argsSchema: z.object({
        title: completable(z.string(), titles),
      }),
    },
    ({ title }) => ({
      messages: [
        {
          role: 'user',
          content: { type: 'text', text: `Review ${title}.` },
        },
      ],
    }),
  );

  return server;
}
