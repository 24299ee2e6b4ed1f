import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
// FACTORY

const server = await createServer();
await server.connect(new StdioServerTransport());
