import {
  Client,
  StreamableHTTPClientTransport,
  type CallToolResult,
} from '@modelcontextprotocol/client';

// A pretend dialog. It resolves to true if the user allows.
type Confirm = (name: string, args: object) => Promise<boolean>;

async function chat(
  client: Client,
  question: string,
  confirm: Confirm,
) {
  const { tools } = await client.listTools();
  const offered = tools.map((tool) => ({
    type: 'function',
    function: {
      name: tool.name,
      description: tool.description,
      parameters: tool.inputSchema,
    },
  }));
  const messages: object[] = [
    { role: 'user', content: question },
  ];

  // Resolves to what the model is to be told.
  async function run(name: string, json: string) {
    const args = JSON.parse(json);
    const result = await client.callTool({
      name,
      arguments: args,
    });
    return textOf(result);
  }

  // One round, and the model never sees the result.
  const reply = await askModel(messages, offered);
  const call = reply.tool_calls?.[0].function;
  return call ? run(call.name, call.arguments) : reply.content;
}

export async function main(input: {
  question: string;
  allow: boolean;
}) {
  const asked: object[] = [];
  const confirm: Confirm = async (name, args) => {
    asked.push({ name, args });
    return input.allow;
  };
  const client = new Client(
    { name: 'my-host', version: '0.1.0' },
    { versionNegotiation: { mode: 'auto' } },
  );
  const url = new URL('http://localhost:3000/mcp');
  await client.connect(new StreamableHTTPClientTransport(url));
  try {
    const answer = await chat(client, input.question, confirm);
    return { answer, asked };
  } finally {
    await client.close();
  }
}

const textOf = ({ content }: CallToolResult) =>
  content
    .flatMap((block) => (block.type === 'text' ? block.text : []))
    .join('\n');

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
