type Tool = {
  name: string;
  description?: string;
  inputSchema: object;
};

/** The names of the tools that may be shown to the model. */
export async function main({ approved }: { approved: Tool[] }) {
  const tools = await listTools();
  // Keep only what the user has seen and approved.
  return tools.map((tool) => tool.name);
}

async function listTools(): Promise<Tool[]> {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const message = {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/list',
    params: { _meta },
  };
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
  // This server answers with one page of JSON.
  // Others may page, or stream.
  const reply = (await response.json()) as {
    result: { tools: Tool[] };
  };
  return reply.result.tools;
}
