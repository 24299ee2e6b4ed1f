import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const capabilities = { elicitation: { form: {}, url: {} }, sampling: {}, roots: {} };
const client = new Client({ name: 'test', version: '1.0.0' }, { capabilities, versionNegotiation: { mode: 'auto' } });

/** What the user says next when the server asks for input. */
const answers: unknown[] = [];
for (const method of ['elicitation/create', 'sampling/createMessage', 'roots/list'] as const) {
  client.setRequestHandler(method, async () => answers.shift() as never);
}
