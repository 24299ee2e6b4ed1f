import {
  Client,
  StreamableHTTPClientTransport,
  type Tool,
} from '@modelcontextprotocol/client';

async function choose(question: string, tools: Tool[]) {
  // Put the tools here, in the model's format.
  const offered: object[] = [];

  const messages = [{ role: 'user', content: question }];
  const reply = await askModel(messages, offered);
  const call = reply.tool_calls?.[0].function;
  if (!call) return reply.content;

  // The server would not understand this.
  return call;
}

export async function main(input: { question: string }) {
  const client = new Client(
    { name: 'my-host', version: '0.1.0' },
    { versionNegotiation: { mode: 'auto' } },
  );
  const url = new URL('http://localhost:3000/mcp');
  await client.connect(new StreamableHTTPClientTransport(url));
  try {
    const { tools } = await client.listTools();
    return await choose(input.question, tools);
  } finally {
    await client.close();
  }
}

// The stand-in model, which is not a language model.
async function askModel(messages: object[], tools: object[]) {
  const response = await fetch(
    'https://model.example/v1/chat/completions',
    {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify({
        model: 'stand-in',
        messages,
        tools,
      }),
    },
  );
  if (!response.ok) throw new Error(await response.text());
  const { choices } = (await response.json()) as {
    choices: { message: Reply }[];
  };
  return choices[0].message;
}

interface Reply {
  content: string | null;
  tool_calls?: {
    id: string;
    function: { name: string; arguments: string };
  }[];
}
