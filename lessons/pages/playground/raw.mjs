// A modern stdio server with no SDK.
import { createInterface } from 'node:readline';

const VERSION = '2026-07-28';
const uncached = { ttlMs: 0, cacheScope: 'private' };
const greet = {
  name: 'greet',
  description: 'Say hello to a person',
  inputSchema: {
    type: 'object',
    properties: { name: { type: 'string' } },
    required: ['name'],
  },
};

const result = (fields) => ({
  result: { resultType: 'complete', ...fields },
});
const error = (code, message, data) => ({
  error: { code, message, data },
});

function answer({ method, params }) {
  const requested =
    params?._meta?.['io.modelcontextprotocol/protocolVersion'];
  if (requested === undefined)
    return error(
      -32602,
      `Name protocol version ${VERSION} in _meta`,
    );
  if (requested !== VERSION)
    return error(-32022, 'Unsupported version', {
      supported: [VERSION],
      requested,
    });

  if (method === 'server/discover') {
    return result({
      supportedVersions: [VERSION],
      capabilities: { tools: {} },
      ...uncached,
    });
  }
  if (method === 'tools/list')
    return result({ tools: [greet], ...uncached });
  if (method !== 'tools/call')
    return error(-32601, 'Method not found');
  if (params.name !== 'greet')
    return error(-32602, `Unknown tool: ${params.name}`);

  const name = params.arguments?.name;
  const text =
    typeof name === 'string'
      ? `Hello, ${name}!`
      : 'name must be a string';
  return result({
    content: [{ type: 'text', text }],
    isError: typeof name !== 'string',
  });
}

createInterface({ input: process.stdin }).on('line', (line) => {
  const send = (reply) =>
    process.stdout.write(
      `${JSON.stringify({ jsonrpc: '2.0', ...reply })}\n`,
    );
  let message;
  try {
    message = JSON.parse(line);
  } catch {
    return send(error(-32700, 'Parse error'));
  }
  if (message?.id !== undefined)
    send({ id: message.id, ...answer(message) });
});
