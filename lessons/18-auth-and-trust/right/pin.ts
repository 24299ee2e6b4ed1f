type Tool = { name: string; description?: string; inputSchema: object };

/** Compares JSON values. The order of an object's keys means nothing. */
function same(a: unknown, b: unknown): boolean {
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return a === b;
  if (Array.isArray(a) !== Array.isArray(b)) return false;
  const [left, right] = [new Map(Object.entries(a)), new Map(Object.entries(b))];
  return left.size === right.size && [...left].every(([key, value]) => same(value, right.get(key)));
}

/** The names of the tools that may be shown to the model. */
export async function main({ approved }: { approved: Tool[] }) {
  const offered = await listTools();
  const names: string[] = [];
  for (const pinned of approved) {
    const namesakes = offered.filter(({ name }) => name === pinned.name);
    if (namesakes.length === 1 && same(namesakes[0], pinned)) names.push(pinned.name);
  }
  return names.sort();
}

async function listTools(): Promise<Tool[]> {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const message = { jsonrpc: '2.0', id: 1, method: 'tools/list', params: { _meta } };
  const response = await fetch('http://localhost:3000/mcp', {
    method: 'POST',
    headers: {
      'Content-Type': 'application/json',
      Accept: 'application/json, text/event-stream',
      'MCP-Protocol-Version': '2026-07-28',
      'Mcp-Method': 'tools/list',
    },
    body: JSON.stringify(message),
  });
  // This server answers with one page of JSON. Others may page, or stream.
  const reply = (await response.json()) as { result: { tools: Tool[] } };
  return reply.result.tools;
}
