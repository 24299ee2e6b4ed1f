let nextId = 1;

async function replyTo(id, response) {
  if (!/^text\/event-stream/i.test(response.headers.get('Content-Type') ?? '')) {
    return response.json();
  }
  const decoder = new TextDecoder();
  let pending = '';
  let data = [];
  for await (const chunk of response.body) {
    const lines = (pending + decoder.decode(chunk, { stream: true })).split(/\r?\n/);
    pending = lines.pop();
    for (const line of lines) {
      if (line.startsWith('data:')) data.push(line.slice('data:'.length));
      if (line !== '') continue;
      const text = data.join('\n').trim();
      data = [];
      const message = text ? JSON.parse(text) : {};
      if (message.id === id && !message.method) return message;
    }
  }
  throw new Error('The stream ended without a reply');
}

async function request(method, params) {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': {},
    progressToken: nextId,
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
  const reply = await replyTo(body.id, response);
  if (reply.error) throw new Error(reply.error.message);
  return reply.result;
}

export async function main({ tool, topic }) {
  const result = await request('tools/call', { name: tool, arguments: { topic } });
  return result.content[0].text;
}
