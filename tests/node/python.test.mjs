// Python in the sandbox. `check` runs the scenarios, so they are written as a lesson.
import assert from 'node:assert/strict';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { PROGRAM, run, scratch } from './support.mjs';

const HEAD = `title = "Abilities"
part = "Tests"
minutes = 1
summary = "What a Python file can do."
bench = ["server.py"]
parties = { "api.example" = "api.ts" }
opening = [{ method = "tools/list" }]
`;
const SCENARIOS = {
  models: `{ call = "mirror", args = { point = { x = 1, y = 2 } }, expect = { result.structuredContent.IS = { x = 2, y = 1 }, stray = [], console.HAS = "mirroring" } },
    { call = "mirror", args = { point = 1 }, expect = { isError = true, text.HAS = "validation error" } }`,
  blocking: `{ call = "block", expect = { text = "['block'] once 200 True", upstream.COUNT = 1, console = { HAS = "blocking", LACKS = "blocking\\nblocking" } } }`,
  network: `{ call = "reach", args = { url = "https://api.example/issues" }, expect = { text = "200" } },
    { call = "reach", args = { url = "https://elsewhere.example/" }, expect = { text = "no connection" } }`,
  cancelling: `{ name = "first", call = "linger", progress = true, open = true, expect = { notifications.0.params.progress = 1 } },
    { cancel = "first" }, { call = "history", expect = { text = "['stopped']" } }`,
  asking: `{ call = "erase", answers = [{ action = "accept", content = { sure = true } }], expect = { asked.COUNT = 1, text = "sure: True", crashed = false } }`,
  forgetting: `{ call = "leave_traces", expect = { text = "0" } }, { call = "leave_traces", expect = { text = "4" } },
    { restart = true, call = "leave_traces", expect = { text = "0" } }`,
};

test('a Python server works on both transports and in both eras, and no run meets the state of another', async (t) => {
  const lessons = scratch(t);
  const folder = join(lessons, '01-abilities');
  cpSync('tests/python/01-abilities', folder, { recursive: true });
  cpSync('lessons/tracker-api.ts', join(folder, 'api.ts'));
  const buttons = new Map();
  for (const transport of ['http', 'stdio'])
    for (const era of ['modern', 'legacy'])
      for (const [name, steps] of Object.entries(SCENARIOS))
        buttons.set(
          `${name}-${transport}-${era}`,
          `setup = { transport = "${transport}", era = "${era}" }\nsteps = [${steps}]`,
        );
  const entries = [...buttons].map(([id, rest]) => `[[try]]\nid = "${id}"\nlabel = "${id}"\n${rest}\n`);
  writeFileSync(join(folder, 'lesson.toml'), HEAD + entries.join(''));
  writeFileSync(join(folder, 'lesson.md'), `## All\n\n{{try ${[...buttons.keys()].join(' ')}}}\n`);
  const { code, stdout, stderr } = await run([PROGRAM, 'check', lessons]);
  assert.equal(code, 0, stdout + stderr);
});

test('grade takes a Python file as Windows saves it, and names the way on from an import that we lack', async (t) => {
  const cwd = scratch(t, { 'old.py': '\ufeff# Mine\r\n\r\nfrom mcp.server.fastmcp import FastMCP\r\n' });
  const { code, stdout } = await run([PROGRAM, 'grade', 'why-use-an-sdk/language', 'old.py'], { cwd });
  assert.equal(code, 1);
  assert.match(stdout, /at line 3: No module named 'mcp.server.fastmcp'.*from mcp.server import MCPServer/);
  const other = await run([PROGRAM, 'grade', 'deploy/shutdown', 'old.py'], { cwd });
  assert.deepEqual([other.code, /is in TypeScript/.test(other.stderr)], [2, true]);
});
