// Five tools in four pages. One page is empty, and so is one
// cursor. The protocol allows both.
import {
  McpServer,
  ProtocolError,
} from '@modelcontextprotocol/server';

const pages = [
  { cursor: undefined, topics: ['orders', 'refunds'] },
  { cursor: 'k7Qz', topics: [] },
  { cursor: '', topics: ['stock', 'prices'] },
  { cursor: 'b2Xw', topics: ['staff'] },
];

export function createServer() {
  const server = new McpServer(
    { name: 'reports', version: '0.1.0' },
    { capabilities: { tools: {} } },
  );

  server.server.setRequestHandler(
    'tools/list',
    async ({ params }) => {
      const at = pages.findIndex(
        ({ cursor }) => cursor === params?.cursor,
      );
      if (at < 0)
        throw new ProtocolError(-32602, 'Invalid cursor');
      return {
        tools: pages[at].topics.map((topic) => ({
          name: `count_${topic}`,
          description: `Report on ${topic}`,
          inputSchema: { type: 'object' as const },
        })),
        nextCursor: pages[at + 1]?.cursor,
      };
    },
  );

  return server;
}
