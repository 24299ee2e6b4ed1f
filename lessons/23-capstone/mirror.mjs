// Mend this server.
import { createInterface } from 'node:readline';

const listing = {
  capabilities: { tools: {} },
  supportedVersions: ['2026-07-28'],
};
const uncached = { ttlMs: 0, cacheScope: 'private' };
const inputSchema = {
  type: 'object',
  properties: { text: { type: 'string' } },
};

function answer({ method, params }) {
  const done = (result) => ({
    result: { resultType: 'complete', ...result },
  });
  switch (method) {
    case 'server/discover':
      return done({ ...listing, ...uncached });
    case 'tools/list':
      return done({
        tools: [{ name: 'echo', inputSchema }],
        ...uncached,
      });
    case 'tools/call':
      return done({
        content: [
          { type: 'text', text: params.arguments?.text ?? '' },
        ],
      });
    default:
      return {
        error: { code: -32601, message: 'Method not found' },
      };
  }
}

// Cut short: a real server must also check each line,
// and survive a bad one.
createInterface({ input: process.stdin }).on('line', (line) => {
  const request = JSON.parse(line);
  if (!('id' in request)) return;
  const [id, method] = [request.id, request.method].map(String);
  console.log(
    JSON.stringify({ jsonrpc: '2.0', id, ...answer(request) }),
  );
  console.error(`Answered ${method} #${id}`);
});
