import { serveStdio } from '@modelcontextprotocol/server/stdio';
// FACTORY

serveStdio(createServer);
