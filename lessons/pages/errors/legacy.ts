// A server on SDK v1, which speaks 2025-11-25 and earlier.
import {
  McpServer,
  ResourceTemplate,
} from '@modelcontextprotocol/sdk/server/mcp.js';
import {
  McpError,
  UrlElicitationRequiredError,
} from '@modelcontextprotocol/sdk/types.js';

export function createServer() {
  const server = new McpServer({
    name: 'legacy',
    version: '0.1.0',
  });

  const notes = new ResourceTemplate('notes://{name}', {
    list: undefined,
  });
  server.registerResource(
    'note',
    notes,
    {},
    async (uri, { name }) => {
      if (name !== 'todo')
        throw new McpError(-32002, 'Resource not found', {
          uri: uri.href,
        });
      return { contents: [{ uri: uri.href, text: 'Buy tea' }] };
    },
  );

  server.registerTool(
    'agenda',
    { description: 'Read the calendar' },
    async () => {
      throw new UrlElicitationRequiredError([
        {
          mode: 'url',
          elicitationId: 'link-calendar',
          url: 'https://calendar.example/link',
          message: 'Link your calendar first',
        },
      ]);
    },
  );

  return server;
}
