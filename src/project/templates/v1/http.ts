import { randomUUID } from 'node:crypto';
import http from 'node:http';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
// FACTORY

const port = Number(process.env.PORT ?? 3000);
const allowedHosts = [`127.0.0.1:${port}`, `localhost:${port}`];
const sessions = new Map<string, StreamableHTTPServerTransport>();

async function openSession() {
  const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => void sessions.set(id, transport),
    onsessionclosed: (id) => void sessions.delete(id),
    enableDnsRebindingProtection: true,
    allowedHosts,
    allowedOrigins: allowedHosts.map((host) => `http://${host}`),
  });
  const server = await createServer();
  await server.connect(transport);
  return transport;
}

http
  .createServer(async (req, res) => {
    if (req.url?.split('?')[0] !== '/mcp') return void res.writeHead(404).end();
    const id = req.headers['mcp-session-id'];
    const transport = id ? sessions.get(String(id)) : await openSession();
    if (transport) await transport.handleRequest(req, res);
    else res.writeHead(404).end();
  })
  .listen(port, '127.0.0.1', () => console.error(`Serving http://127.0.0.1:${port}/mcp`));
