let nextId = 1;

async function request(method, params) {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': { elicitation: { form: {} } },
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

// `sure` is what the user says whenever the form is shown.
export async function main({ branch, sure }) {
  async function attempt(extra, roundsLeft) {
    const params = { name: 'delete_branch', arguments: { branch }, ...extra };
    const { resultType, inputRequests, requestState, content } = await request('tools/call', params);
    if (resultType !== 'input_required') return content[0].text;
    if (roundsLeft === 0) throw new Error('The user gave up');

    const answer = { action: 'accept', content: { sure } };
    const keys = Object.keys(inputRequests ?? {});
    const inputResponses = Object.fromEntries(keys.map((key) => [key, answer]));
    return attempt({ inputResponses, requestState }, roundsLeft - 1);
  }
  return attempt({}, 5);
}
