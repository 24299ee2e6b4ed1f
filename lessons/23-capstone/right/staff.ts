import { McpServer } from '@modelcontextprotocol/server';

const page = (uri: URL, text: string) => ({ contents: [{ uri: uri.href, text }] });

export function createServer() {
  const server = new McpServer({ name: 'staff', version: '1.0.0' });

  server.registerResource(
    'handbook',
    'staff://handbook',
    { mimeType: 'text/plain', cacheHint: { ttlMs: 3_600_000, cacheScope: 'public' } },
    async (uri) => page(uri, 'Be kind. Lock your screen.'),
  );

  server.registerResource(
    'payslip',
    'staff://me/payslip',
    { mimeType: 'text/plain' },
    async (uri, ctx) => page(uri, `Payslip for ${ctx.http?.authInfo?.extra?.sub}`),
  );

  return server;
}
