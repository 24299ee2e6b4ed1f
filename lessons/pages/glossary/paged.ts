// McpServer lists everything at once,
// so paging takes a handler of your own.
// These tools are only listed: nothing here answers a call.
import {
  McpServer,
  ProtocolError,
} from '@modelcontextprotocol/server';

const tool = (name: string) => ({
  name,
  inputSchema: { type: 'object' as const },
});
const NEXT = 'c2Vjb25k';

export function createServer() {
  const mcp = new McpServer({ name: 'paged', version: '0.1.0' });
  mcp.server.registerCapabilities({ tools: {} });

  mcp.server.setRequestHandler(
    'tools/list',
    async ({ params }) => {
      const cursor = params?.cursor;
      if (cursor === undefined)
        return {
          tools: ['add', 'cut'].map(tool),
          nextCursor: NEXT,
        };
      if (cursor === NEXT) return { tools: [tool('move')] };
      throw new ProtocolError(-32602, 'Invalid cursor');
    },
  );

  return mcp;
}
