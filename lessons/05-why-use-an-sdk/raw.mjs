// An MCP server with no SDK.
// It speaks stdio only, and knows a thin slice of the protocol.
// It is for reading, not for use: it checks no arguments,
// and its signed state never expires.
import { createHmac, randomBytes } from 'node:crypto';
import { createInterface } from 'node:readline';

const MODERN = '2026-07-28';
const VERSION = 'io.modelcontextprotocol/protocolVersion';
const KEY = randomBytes(32);
const serverInfo = { name: 'demo', version: '0.1.0' };
const capabilities = { tools: {} };
const uncached = { ttlMs: 0, cacheScope: 'private' };

// Each schema is written out here,
// and nothing holds a call to it.
const tools = [
  {
    name: 'greet',
    description: 'Say hello to a person',
    inputSchema: {
      type: 'object',
      properties: { name: { type: 'string' } },
      required: ['name'],
    },
  },
  {
    name: 'deploy',
    description: 'Deploy, once the user has agreed',
    inputSchema: {
      type: 'object',
      properties: { target: { type: 'string' } },
      required: ['target'],
    },
  },
  {
    name: 'countdown',
    description: 'Count down from three',
    inputSchema: { type: 'object' },
  },
];

// Framing and replies

function send(message) {
  process.stdout.write(
    `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`,
  );
}

function fail(id, code, message, data) {
  send({ id, error: { code, message, data } });
}

function succeed(id, isModern, result) {
  const stamp = {
    resultType: 'complete',
    _meta: { 'io.modelcontextprotocol/serverInfo': serverInfo },
  };
  send({
    id,
    result: isModern ? { ...stamp, ...result } : result,
  });
}

// Tool logic

const say = (text) => ({ content: [{ type: 'text', text }] });
const sign = (text) =>
  createHmac('sha256', KEY).update(text).digest('hex');

function deploy({ target }, { inputResponses, requestState }) {
  const answer = inputResponses?.confirm;
  if (answer && requestState === sign(target)) {
    const isSure =
      answer.action === 'accept' && answer.content?.sure === true;
    return say(
      isSure ? `Deployed to ${target}` : 'Nothing was deployed',
    );
  }
  const requestedSchema = {
    type: 'object',
    properties: { sure: { type: 'boolean' } },
    required: ['sure'],
  };
  const params = {
    mode: 'form',
    message: `Deploy to ${target}?`,
    requestedSchema,
  };
  return {
    resultType: 'input_required',
    inputRequests: {
      confirm: { method: 'elicitation/create', params },
    },
    requestState: sign(target),
  };
}

async function countdown() {
  await new Promise((resolve) => setTimeout(resolve, 1500));
  return say('Lift-off');
}

const handlers = new Map([
  ['greet', ({ name }) => say(`Hello, ${name}!`)],
  ['deploy', deploy],
  ['countdown', countdown],
]);

// Eras and routing

async function handle({ id, method, params = {} }) {
  if (id === undefined) return; // A notification gets no reply.

  if (method === 'initialize') {
    return succeed(id, false, {
      protocolVersion: '2025-11-25',
      capabilities,
      serverInfo,
    });
  }

  const version = params._meta?.[VERSION];
  const isModern = version !== undefined;
  if (isModern && version !== MODERN) {
    return fail(id, -32022, 'Unsupported protocol version', {
      supported: [MODERN],
      requested: version,
    });
  }

  switch (method) {
    case 'server/discover':
      return succeed(id, isModern, {
        supportedVersions: [MODERN],
        capabilities,
        ...uncached,
      });
    case 'tools/list':
      return succeed(id, isModern, {
        tools,
        ...(isModern && uncached),
      });
    case 'tools/call': {
      const handler = handlers.get(params.name);
      if (!handler)
        return fail(id, -32602, `Unknown tool: ${params.name}`);
      return succeed(
        id,
        isModern,
        await handler(params.arguments ?? {}, params),
      );
    }
    default:
      return fail(id, -32601, 'Method not found');
  }
}

createInterface({ input: process.stdin }).on(
  'line',
  async (line) => {
    let message;
    try {
      message = JSON.parse(line);
    } catch {
      return fail(undefined, -32700, 'Parse error');
    }
    try {
      await handle(message);
    } catch {
      fail(message?.id, -32603, 'Internal error');
    }
  },
);
