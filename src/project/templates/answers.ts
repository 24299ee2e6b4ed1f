
const DEADLINE = { timeout: 20_000 };
const transport = new StdioClientTransport({ command: process.execPath, args: ['--import', 'tsx', 'stdio.ts'] });

before(() => client.connect(transport), DEADLINE);
after(() => client.close());
