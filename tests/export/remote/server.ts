import { McpServer, requireScopes } from '@modelcontextprotocol/server';

const say = (text: string) => ({ content: [{ type: 'text' as const, text }] });

export function createServer() {
  const server = new McpServer({ name: 'remote', version: '1' });
  server.registerTool('whoami', {}, async ({ http }) => say(`${http?.authInfo?.extra?.sub} ${http?.authInfo?.token}`));
  server.registerTool('write', { scopeChallenge: requireScopes('write') }, async () => say('written'));
  server.registerTool('outlast', {}, async () => {
    console.error('outlast has begun');
    await new Promise((done) => process.once('SIGTERM', done));
    return say('finished');
  });
  return server;
}
