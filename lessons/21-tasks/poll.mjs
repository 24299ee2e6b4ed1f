export async function main({ video }) {
  const result = await send('tools/call', 'encode', {
    name: 'encode',
    arguments: { video },
  });
  // This may be a task, and not the tool's result.
  return result.content[0].text;
}

const sleep = (ms) =>
  new Promise((resolve) => setTimeout(resolve, ms));

let id = 0;

// Sends a request, with `name` in its Mcp-Name header.
async function send(method, name, params) {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': {
      extensions: { 'io.modelcontextprotocol/tasks': {} },
    },
  };
  const response = await fetch('http://localhost:3000/mcp', {
    method: 'POST',
    headers: {
      'Content-Type': 'application/json',
      Accept: 'application/json, text/event-stream',
      'MCP-Protocol-Version': '2026-07-28',
      'Mcp-Method': method,
      'Mcp-Name': name,
    },
    body: JSON.stringify({
      jsonrpc: '2.0',
      id: ++id,
      method,
      params: { ...params, _meta },
    }),
  });
  const { result, error } = await response.json();
  if (error) throw new Error(error.message);
  return result;
}
