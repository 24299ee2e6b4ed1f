// Mutates valid requests from the wire cases, and holds the engine to the real SDK.
// SEED and ROUNDS widen the search. A difference is printed as a case for tests/wire/cases/found.json.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import http from 'node:http';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { ENGINE, OFFICIAL, serveHttp } from './support.mjs';

const ROUNDS = Number(process.env.ROUNDS ?? 400);
const VALUES = [
  null,
  true,
  0,
  -1,
  1.5,
  2 ** 53,
  '',
  'x',
  '2025-11-25',
  '2026-07-28',
  '2099-01-01',
  [],
  ['x'],
  {},
  { x: 1 },
];
const KEYS = [
  'extra',
  '_meta',
  'params',
  'result',
  'cursor',
  'requestState',
  'inputResponses',
  'progressToken',
  'arguments',
];
const HEADERS = ['accept', 'content-type', 'mcp-protocol-version', 'mcp-method', 'mcp-name', 'origin'];
const HEADER_VALUES = [
  '',
  'x',
  '*/*',
  'application/json',
  '2025-06-18',
  '2026-07-28',
  'tools/list',
  '=?base64?eA==?=',
  'http://localhost:1',
];

let state = Number(process.env.SEED ?? 1);
const below = (count) => Math.floor(((state = (state * 48271) % 2147483647) / 2147483647) * count);
const pick = (list) => list[below(list.length)];

const cases = readdirSync('tests/wire/cases').flatMap((name) => JSON.parse(readFileSync(`tests/wire/cases/${name}`)));

/** Steps that succeeded at once, and that leave nothing behind. */
function seeds(server) {
  const steps = cases.filter((one) => one.server === server).flatMap((one) => one.steps);
  return steps.filter(({ body, line, expect }) => {
    const isPlain = !/\{\{|listen|wait|slow|toggle|cancel|\\ud8|progressToken/i.test(
      JSON.stringify(body ?? line ?? '{{'),
    );
    return isPlain && (body ?? line).method && expect.messages.length === 1 && expect.messages[0].result;
  });
}

function mutate(message) {
  const places = (value) =>
    value && typeof value === 'object' ? [value, ...Object.values(value).flatMap(places)] : [];
  for (let count = 1 + below(2); count > 0; count--) {
    const parent = pick(places(message));
    const key = below(4) === 0 && !Array.isArray(parent) ? pick(KEYS) : pick(Object.keys(parent));
    if (key !== undefined) parent[key] = below(3) === 0 ? undefined : structuredClone(pick(VALUES));
  }
  return JSON.parse(JSON.stringify(message));
}

/** Signed state holds the time, and a zod dump of a union is not promised word for word. */
const comparable = (message) =>
  JSON.parse(JSON.stringify(message), (key, value) => {
    if (key === 'requestState' && typeof value === 'string') return 'state';
    return key === 'message' && String(value).includes('"invalid_union"') ? value.split('[')[0] : value;
  });

async function post(port, headers, body) {
  const request = http.request({ host: '127.0.0.1', port, path: '/mcp', method: 'POST', headers, timeout: 10_000 });
  request.on('timeout', () => request.destroy(new Error(`no answer to ${JSON.stringify({ headers, body })}`)));
  request.end(JSON.stringify(body));
  const [response] = await once(request, 'response');
  const text = (await response.setEncoding('utf8').toArray()).join('');
  const bodies = text.startsWith('event:') ? [...text.matchAll(/^data: (.*)/gm)].map(([, data]) => data) : [text];
  const messages = bodies.filter(Boolean).map((one) => comparable(JSON.parse(one)));
  return {
    session: response.headers['mcp-session-id'],
    seen: { status: response.statusCode, type: response.headers['content-type'], messages },
  };
}

const report = (found, step, real, ours) =>
  `${JSON.stringify({ ...found, steps: [step] })}\n  real ${JSON.stringify(real)}\n  ours ${JSON.stringify(ours)}`;

const clientInfo = { name: 'differential', version: '1' };
const INITIALIZE = {
  jsonrpc: '2.0',
  id: 0,
  method: 'initialize',
  params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo },
};
const PLAIN = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };

for (const [server, sdk] of [
  ['tools.ts', 'v2'],
  ['library.ts', 'v2'],
  ['approvals.ts', 'v2'],
  ['items-v1.ts', 'v1'],
]) {
  const file = `tests/wire/servers/${server}`;

  test(`mutated requests to ${server} over HTTP`, async (t) => {
    const sides = await Promise.all([OFFICIAL, ENGINE].map((command) => serveHttp(t, command, file, sdk)));
    const sessions = await Promise.all(sides.map(async ({ port }) => (await post(port, PLAIN, INITIALIZE)).session));
    const [steps, differences] = [seeds(server).filter((step) => step.body ?? sdk === 'v1'), []];
    for (let round = 0; round < ROUNDS; round++) {
      const step = structuredClone(pick(steps));
      const headers = sdk === 'v1' ? { ...PLAIN } : step.headers;
      const body = below(5) === 0 ? (step.body ?? step.line) : mutate(step.body ?? step.line);
      if (below(4) === 0) headers[pick(HEADERS)] = pick(HEADER_VALUES);
      if (below(8) === 0) delete headers[pick(HEADERS)];
      const send = ({ port }, side) =>
        post(port, { ...headers, ...(sessions[side] && { 'mcp-session-id': sessions[side] }) }, body);
      const [real, ours] = (await Promise.all(sides.map(send))).map(({ seen }) => seen);
      if (!isDeepStrictEqual(real, ours))
        differences.push(report({ sdk, server, transport: 'http' }, { method: 'POST', headers, body }, real, ours));
    }
    assert.equal(differences.length, 0, differences.slice(0, 4).join('\n'));
  });

  test(`mutated requests to ${server} on stdio`, async (t) => {
    const steps = seeds(server).map((step) => step.body ?? step.line);
    const valid = steps.filter((line) => sdk === 'v1' || (line.params?._meta && line.method !== 'server/discover'));
    const lines = Array.from({ length: ROUNDS }, (_, index) =>
      mutate({ ...structuredClone(pick(valid)), id: `r${index}` }),
    );
    const converse = async ([command, ...args]) => {
      const child = spawn(command, [...args, file, '--sdk', sdk, '--stdio'], { stdio: ['pipe', 'pipe', 'ignore'] });
      t.after(() => child.kill());
      child.stdin.on('error', () => {});
      let output = '';
      child.stdout.setEncoding('utf8').on('data', (chunk) => (output += chunk));
      for (const line of [valid[0], ...lines, { ...valid[0], id: 'last' }])
        child.stdin.write(`${JSON.stringify(line)}\n`);
      const isBusy = (seen) => child.exitCode === null && (!output.includes('"id":"last"') || seen !== output.length);
      for (let seen = -1; isBusy(seen); await sleep(300)) seen = output.length;
      const replies = output
        .trim()
        .split('\n')
        .map((line) => comparable(JSON.parse(line)));
      return new Map(replies.map((reply) => [reply.id, reply]));
    };
    const [real, ours] = await Promise.all([OFFICIAL, ENGINE].map(converse));
    const differing = lines.filter(({ id }) => /^r\d/.test(id) && !isDeepStrictEqual(real.get(id), ours.get(id)));
    const reports = differing
      .slice(0, 4)
      .map((line) => report({ sdk, server, transport: 'stdio' }, { line }, real.get(line.id), ours.get(line.id)));
    assert.equal(differing.length, 0, reports.join('\n'));
    assert.ok(real.size > ROUNDS / 4);
  });
}
