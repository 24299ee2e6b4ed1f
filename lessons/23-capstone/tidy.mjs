// Mend this client.
let nextId = 1;

async function request(method, params) {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': {
      elicitation: { form: {} },
    },
  };
  const body = {
    jsonrpc: '2.0',
    id: nextId++,
    method,
    params: { ...params, _meta },
  };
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
// A real host shows each question,
// and never answers for the user.
export async function main({ branch, sure }) {
  const call = { name: 'delete_branch', arguments: { branch } };
  let result = await request('tools/call', call);
  for (
    let round = 1;
    result.resultType === 'input_required';
    round++
  ) {
    if (round > 3) throw new Error('The user gave up');
    const inputResponses = {};
    for (const key of Object.keys(result.inputRequests ?? {})) {
      inputResponses[key] = {
        action: 'accept',
        content: { sure },
      };
    }
    result = await request('tools/call', {
      ...call,
      inputResponses,
    });
  }
  return result.content[0].text;
}
