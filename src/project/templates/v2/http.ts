import http from 'node:http';
import { localhostHostValidation, localhostOriginValidation, toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler } from '@modelcontextprotocol/server';
// FACTORY

const port = Number(process.env.PORT ?? 3000);
const mcp = toNodeHandler(createMcpHandler(createServer));
// A guard that refuses sends the 403 itself.
const guards = [localhostHostValidation(), localhostOriginValidation()];

http
  .createServer((req, res) => {
    if (!guards.every((passes) => passes(req, res))) return;
    if (req.url?.split('?')[0] === '/mcp') void mcp(req, res);
    else res.writeHead(404).end();
  })
  .listen(port, '127.0.0.1', () => console.error(`Serving http://127.0.0.1:${port}/mcp`));
