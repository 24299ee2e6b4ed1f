let nextId = 1;

async function request(method, params) {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const body = { jsonrpc: '2.0', id: nextId++, method, params: { ...params, _meta } };
  const response = await fetch('http://localhost:3000/mcp', {
    method: 'POST',
    headers: {
      'Content-Type': 'application/json',
      Accept: 'application/json, text/event-stream',
      'MCP-Protocol-Version': '2026-07-28',
      'Mcp-Method': method,
      ...(params.name && { 'Mcp-Name': params.name }),
    },
    body: JSON.stringify(body),
  });
  const reply = await response.json();
  if (reply.error) throw new Error(reply.error.message);
  return reply.result;
}

export function main({ folder }) {
  return request('tools/call', { name: 'back_up', arguments: { folder } }).then(
    ({ isError = false, resultType }) => (!isError && resultType === 'complete' ? 'green' : 'red'),
    () => 'red',
  );
}
