export * from '@modelcontextprotocol/server/validators/cf-worker';
