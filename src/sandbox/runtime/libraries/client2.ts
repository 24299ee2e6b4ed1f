export * as client from '@modelcontextprotocol/client';
export * as tasks from '@modelcontextprotocol/client/ext/tasks';
