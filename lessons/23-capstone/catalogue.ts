import { McpServer } from '@modelcontextprotocol/server';

const names = [
  'add_tool',
  'archive',
  'assign',
  'close',
  'comment',
  'label',
  'merge',
];
const inputSchema = { type: 'object' as const };

export function createServer() {
  const mcp = new McpServer({
    name: 'catalogue',
    version: '1.0.0',
  });
  mcp.server.registerCapabilities({ tools: {} });

  mcp.server.setRequestHandler(
    'tools/list',
    async ({ params }) => {
      const start = params?.cursor
        ? Number(atob(params.cursor))
        : 0;
      const end = start + (start === 3 ? 2 : 3);
      return {
        tools: names
          .slice(start, end)
          .map((name) => ({ name, inputSchema })),
        ...(end < names.length && {
          nextCursor: btoa(String(end)),
        }),
      };
    },
  );

  mcp.server.setRequestHandler(
    'tools/call',
    async ({ params }) => {
      if (params.name === 'add_tool')
        names.push(String(params.arguments?.name));
      return { content: [{ type: 'text', text: 'Done' }] };
    },
  );

  return mcp;
}
