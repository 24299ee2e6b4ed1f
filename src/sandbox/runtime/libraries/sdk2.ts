export * as node from '@modelcontextprotocol/node';
export * as server from '@modelcontextprotocol/server';
export * as stdio from '@modelcontextprotocol/server/stdio';
export * as tasks from '@modelcontextprotocol/server/ext/tasks';
