import {
  Client,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';

// Here this address leads to your draft named v2.ts.
const url = new URL('http://localhost:3000/mcp');
const client = new Client(
  { name: 'my-client', version: '1.0.0' },
  { versionNegotiation: { mode: 'auto' } },
);
await client.connect(new StreamableHTTPClientTransport(url));

const { tools } = await client.listTools();
console.log(tools.map((tool) => tool.name));

const result = await client.callTool({
  name: 'greet',
  arguments: { name: 'Ada' },
});
console.log(result.content);

await client.close();
