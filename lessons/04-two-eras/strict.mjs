// A legacy stdio server that serves nothing until the handshake is complete.
import { createInterface } from 'node:readline';

let phase = 'new';

function initialize({ protocolVersion, capabilities, clientInfo }) {
  if (!protocolVersion || !capabilities || !clientInfo?.name || !clientInfo.version) {
    const message = 'Send protocolVersion, capabilities and clientInfo { name, version }';
    return { error: { code: -32602, message } };
  }
  phase = 'introduced';
  const serverInfo = { name: 'strict', version: '0.1.0' };
  return {
    result: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo },
  };
}

function answer(method, params) {
  if (method === 'initialize') return initialize(params);
  if (method === 'ping') return { result: {} };
  if (phase !== 'ready') {
    const awaited = phase === 'new' ? 'initialize' : 'notifications/initialized';
    return { error: { code: -32600, message: `Waiting for ${awaited}` } };
  }
  if (method === 'tools/list') {
    const inputSchema = { type: 'object', properties: { name: { type: 'string' } } };
    return { result: { tools: [{ name: 'greet', inputSchema }] } };
  }
  if (method === 'tools/call') {
    const text = `Hello, ${params.arguments?.name}!`;
    return params.name === 'greet'
      ? { result: { content: [{ type: 'text', text }] } }
      : { error: { code: -32602, message: 'Unknown tool' } };
  }
  return { error: { code: -32601, message: 'Method not found' } };
}

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) {
    const reply = { jsonrpc: '2.0', id, ...answer(method, params ?? {}) };
    process.stdout.write(`${JSON.stringify(reply)}\n`);
  } else if (method === 'notifications/initialized' && phase === 'introduced') {
    phase = 'ready';
  }
});
