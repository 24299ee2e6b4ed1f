import { randomUUID } from 'node:crypto';
import {
  McpServer,
  ProtocolError,
} from '@modelcontextprotocol/server';

// A page may have any size, even none,
// and a cursor is any string, even an empty one.
const SIZES = [1, 4, 0, 2, 5, 1, 1, 3, 2, 1, 4, 2];
const cursors = SIZES.map((_, page) =>
  page === 7 ? '' : `${randomUUID()}+/=`,
);
const inputSchema = { type: 'object' as const };

export function createServer() {
  const mcp = new McpServer({
    name: 'catalogue',
    version: '2.0.0',
  });
  mcp.server.registerCapabilities({ tools: {} });

  mcp.server.setRequestHandler(
    'tools/list',
    async ({ params }) => {
      const page =
        params?.cursor === undefined
          ? 0
          : cursors.indexOf(params.cursor);
      if (page < 0)
        throw new ProtocolError(-32602, 'Unknown cursor');
      const tool = (_: unknown, index: number) => ({
        name: `tool_${page}_${index}`,
        inputSchema,
      });
      return {
        tools: Array.from({ length: SIZES[page] ?? 0 }, tool),
        ...(page + 1 < SIZES.length && {
          nextCursor: cursors[page + 1],
        }),
      };
    },
  );

  return mcp;
}
