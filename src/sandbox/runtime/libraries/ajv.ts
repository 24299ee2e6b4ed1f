export * from '@modelcontextprotocol/server/validators/ajv';
