import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as v2 from '@modelcontextprotocol/client';
import * as v2Stdio from '@modelcontextprotocol/client/stdio';
import * as v1 from 'sdk-v1/client/index.js';
import * as v1Stdio from 'sdk-v1/client/stdio.js';
import * as v1Http from 'sdk-v1/client/streamableHttp.js';
import { ENGINE, OFFICIAL, run, serveHttp, TEST_CLIENT } from './support.mjs';

const CLIENTS = { v2: { ...v2, ...v2Stdio }, v1: { ...v1, ...v1Stdio, ...v1Http } };
const FILES = { v2: 'lessons/pages/playground/v2.ts', v1: 'lessons/pages/playground/v1.ts' };

for (const [sdk, file] of Object.entries(FILES)) {
  for (const transport of ['stdio', 'http']) {
    for (const [generation, { Client, StdioClientTransport, StreamableHTTPClientTransport }] of Object.entries(
      CLIENTS,
    )) {
      test(`the official ${generation} client uses a ${sdk} file on the engine over ${transport}`, async (t) => {
        const client = new Client({ name: 'interop', version: '1' }, { versionNegotiation: { mode: 'auto' } });
        t.after(() => client.close());
        await client.connect(
          transport === 'stdio'
            ? new StdioClientTransport({ command: ENGINE[0], args: ['serve', file, '--stdio'] })
            : new StreamableHTTPClientTransport(new URL((await serveHttp(t, ENGINE, file, sdk)).url)),
        );
        assert.deepEqual(
          (await client.listTools()).tools.map(({ name }) => name),
          ['greet'],
        );
        const { content } = await client.callTool({ name: 'greet', arguments: { name: 'Zoë' } });
        assert.deepEqual(content, [{ type: 'text', text: 'Hello, Zoë!' }]);
      });
    }

    test(`our client uses the official ${sdk} server over ${transport}`, async (t) => {
      const target =
        transport === 'stdio'
          ? [...OFFICIAL, file, '--sdk', sdk, '--stdio']
          : [(await serveHttp(t, OFFICIAL, file, sdk)).url];
      const { era, replies } = JSON.parse((await run([TEST_CLIENT, ...target])).stdout);
      assert.equal(era, sdk === 'v2' ? 'modern' : 'legacy');
      assert.equal(replies.greet.result.content[0].text, 'Hello, a1!');
    });
  }
}
