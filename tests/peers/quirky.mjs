// A legacy server with no SDK, which has the fault that QUIRK names. With PORT it serves HTTP.
// Each call of a tool adds a line to the file that CALLS names.
import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';

const { QUIRK: quirk, CALLS: calls, PORT: port, API_KEY: key } = process.env;
const GREETING = 'Hello';
const inputSchema = { type: 'object', properties: { name: { type: 'string' } }, required: ['name'] };
const greet = { name: 'greet', description: 'Greet someone', inputSchema, annotations: { readOnlyHint: true } };

function resultOf({ method, params }, authorization) {
  switch (method) {
    case 'initialize':
      return { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'q', version: '1' } };
    case 'ping':
      return {};
    case 'tools/list':
      if (quirk === 'crashes') throw new Error('the list is on fire');
      if (quirk === 'no-list') return undefined;
      if (quirk === 'bad-schema') return { tools: [{ ...greet, inputSchema: { type: 'string' } }] };
      if (params?.cursor && quirk !== 'endless-pages') return { tools: [{ ...greet, name: 'on_page_two' }] };
      return { tools: [greet], nextCursor: 'two' };
    case 'tools/call': {
      if (calls) appendFileSync(calls, `${params.name}\n`);
      const text = `${GREETING}, ${params.arguments?.name}! ${key ?? authorization ?? ''}`.trim();
      return { content: [{ type: 'text', text }] };
    }
    default:
      return quirk === 'answers-anything' ? {} : undefined;
  }
}

function replyTo(text, authorization) {
  let message;
  try {
    message = JSON.parse(text);
  } catch (error) {
    if (quirk === 'fragile') throw error;
    return { jsonrpc: '2.0', error: { code: -32700, message: 'Parse error' } };
  }
  if (message.id === undefined || quirk === 'hangs' || (quirk === 'loses-id-0' && !message.id)) return undefined;
  const result = resultOf(message, authorization);
  const outcome = result ? { result } : { error: { code: -32601, message: 'Method not found', data: '' } };
  return { jsonrpc: '2.0', id: message.id, ...outcome };
}

async function serve(request, response) {
  const reply = replyTo(Buffer.concat(await request.toArray()), request.headers.authorization);
  if (key && request.headers.authorization !== `Bearer ${key}`) {
    response.writeHead(401, { 'WWW-Authenticate': 'Bearer' }).end();
  } else if (reply) {
    response.writeHead(200, { 'Content-Type': 'text/event-stream' }).end(`data: ${JSON.stringify(reply)}\n\n`);
  } else {
    response.writeHead(202).end();
  }
}

console.error(`pid ${process.pid}`);
if (quirk === 'banner') console.log('Ready');
if (quirk === 'floods') setInterval(() => process.stdout.write('{}\n'.repeat(100_000)), 1);
if (quirk === 'noisy') setInterval(() => process.stderr.write('chatter\n'.repeat(10_000)), 5).unref();
if (quirk === 'lingers') {
  const stubborn = "process.on('SIGTERM', () => {}); setInterval(() => {}, 1000)";
  console.error(`pid ${spawn(process.execPath, ['-e', stubborn], { stdio: 'ignore' }).pid}`);
  process.on('SIGTERM', () => {});
}
if (port) {
  createServer(serve).listen(Number(port), '127.0.0.1');
} else {
  createInterface({ input: process.stdin }).on('line', (line) => {
    const reply = replyTo(line);
    if (reply) process.stdout.write(JSON.stringify(reply) + (quirk === 'no-newline' ? '' : '\n'));
  });
}
