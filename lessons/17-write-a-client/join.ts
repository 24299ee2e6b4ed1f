import {
  Client,
  StreamableHTTPClientTransport,
  type CallToolResult,
} from '@modelcontextprotocol/client';

interface Input {
  question: string;
  servers: { label: string; url: string }[];
}

// One round with no consent, to keep this short.
export async function main({ question, servers }: Input) {
  const clients: Client[] = [];
  const offered: object[] = [];
  try {
    for (const server of servers) {
      const client = new Client(
        { name: 'my-host', version: '0.1.0' },
        { versionNegotiation: { mode: 'auto' } },
      );
      clients.push(client);
      await client.connect(
        new StreamableHTTPClientTransport(new URL(server.url)),
      );
      for (const tool of (await client.listTools()).tools) {
        const name = tool.name;
        offered.push({
          type: 'function',
          function: {
            name,
            description: tool.description,
            parameters: tool.inputSchema,
          },
        });
      }
    }

    const messages = [{ role: 'user', content: question }];
    const reply = await askModel(messages, offered);
    const call = reply.tool_calls?.[0].function;
    if (!call) return reply.content;

    const result = await clients[0].callTool({
      name: call.name,
      arguments: JSON.parse(call.arguments),
    });
    return textOf(result);
  } finally {
    await Promise.all(clients.map((client) => client.close()));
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
