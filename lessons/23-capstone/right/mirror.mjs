import { createInterface } from 'node:readline';

const listing = { capabilities: { tools: {} }, supportedVersions: ['2026-07-28'] };
const uncached = { ttlMs: 0, cacheScope: 'private' };
const inputSchema = { type: 'object', properties: { text: { type: 'string' } } };

function answer({ method, params }) {
  const done = (result) => ({ result: { resultType: 'complete', ...result } });
  switch (method) {
    case 'server/discover':
      return done({ ...listing, ...uncached });
    case 'tools/list':
      return done({ tools: [{ name: 'echo', inputSchema }], ...uncached });
    case 'tools/call':
      return done({ content: [{ type: 'text', text: params.arguments?.text ?? '' }] });
    default:
      return { error: { code: -32601, message: 'Method not found' } };
  }
}

const lines = createInterface({ input: process.stdin });

lines.on('line', (line) => {
  const { id, ...call } = JSON.parse(line);
  if (id === undefined) return;
  process.stdout.write(`${JSON.stringify({ ...answer(call), id, jsonrpc: '2.0' })}\n`);
  console.error(`Answered ${call.method} #${id}`);
});
