// The second half: look up, validate, call and check the output. It reports how far it got; Rust words the reply.
import { describe, explain } from '../failure';
import { disposers, post } from '../port';
import { Ended, Program } from '../program';
import { beforeJson } from './before-json';
import { asFromMounting, type CallFacts, createContext } from './context';
import { noteDifferences } from './differences';
import { findResource, type Instance, instanceOf, unfinished } from './instances';
import { LISTINGS } from './listings';
import type { McpServer, Registration } from './mcp-server';
import { applySchema, completerOf, type Schema, toJsonSchema } from './schemas';
import type { Callback, Message } from './server';

type Params = Record<string, unknown>;
interface Ending {
  end:
    | 'bad-state'
    | 'bad-uri'
    | 'missing'
    | 'disabled'
    | 'too-many'
    | 'bad-input'
    | 'threw'
    | 'no-output'
    | 'bad-output'
    | 'returned';
  [detail: string]: unknown;
}

interface Call extends Instance {
  params: Params;
  context: unknown;
  /** Runs learner code, and tells Rust that it began. */
  enter(callback: Callback, args: unknown[], validated?: boolean): Promise<unknown>;
}

/** What a process that has ended gives. */
const noAnswer = () => new Promise<never>(() => {});

export function invoke(message: Parameters<typeof runCall>[0]): Promise<Ending | undefined> {
  return asFromMounting(message.facts.http, () => runCall(message));
}

async function runCall(message: {
  id: number;
  instance: number;
  request: Message;
  facts: CallFacts;
  /** Sent before Rust has seen what the factory made. */
  isEarly?: boolean;
}): Promise<Ending | undefined> {
  const { id, request, facts } = message;
  const abort = new AbortController();
  disposers.set(id, () => abort.abort());
  if (message.isEarly) await unfinished.get(message.instance);
  const instance = instanceOf(message.instance);
  if (message.isEarly && !instance.isPlain) return undefined;
  const { server } = instance;
  server.peer = facts.peer;
  Program.latest = server.program;

  const state: { value: unknown } = { value: facts.requestState };
  const context = createContext(server, id, request, facts, abort.signal, state);
  const verify = server.options.requestState?.verify;
  if (facts.requestState !== undefined) {
    try {
      state.value = (await verify?.(facts.requestState, context)) ?? state.value;
    } catch (thrown) {
      return { end: 'bad-state', failure: describe(thrown) };
    }
    post(id, { event: 'state', verified: verify !== undefined });
  }

  const enter: Call['enter'] = async (callback, args, validated) => {
    post(id, { event: 'entered', validated });
    return callback(...(args as never[]));
  };
  try {
    const ending = await dispatch({ ...instance, params: request.params ?? {}, context, enter }, request);
    if (server.program.ended) return noAnswer();
    noteDifferences(server, ending.result);
    return request.method === 'tools/call' ? { ...ending, beforeJson: beforeJson(ending.result) } : ending;
  } catch (thrown) {
    if (thrown instanceof Ended || server.program.ended) return noAnswer();
    // The SDK makes a string of whatever a tool throws that is not an Error.
    const isFromTool = request.method === 'tools/call' && !server.requestHandlers.has(request.method);
    const failure = describe(isFromTool && !(thrown instanceof Error) ? String(thrown) : thrown);
    return { end: 'threw', failure, advice: explain(thrown).message };
  }
}

async function dispatch(call: Call, request: Message): Promise<Ending> {
  const own = call.server.requestHandlers.get(request.method);
  if (own?.params) {
    const { value, issues } = await applySchema(own.params, call.params);
    return issues ? { end: 'bad-input', issues } : returned(await call.enter(own.handler, [value, call.context], true));
  }
  if (own) return returned(await call.enter(own.handler, [request, call.context]));
  const mcp = call.mcp as McpServer;
  switch (request.method) {
    case 'tools/call':
      return callTool(call, mcp);
    case 'prompts/get':
      return callWithArguments(call, mcp.prompts.get(call.params.name as string));
    case 'resources/read':
      return readResource(call, mcp);
    case 'completion/complete':
      return complete(call, mcp);
    default:
      return returned(await LISTINGS[request.method]?.(mcp, call.context));
  }
}

const returned = (result: unknown): Ending => ({ end: 'returned', result });

async function callWithArguments(call: Call, entry: Registration | undefined, maxElements = Infinity): Promise<Ending> {
  if (!entry) return { end: 'missing' };
  if (!entry.enabled) return { end: 'disabled' };
  if (maxElements < Infinity && countElements(call.params.arguments) > maxElements)
    return { end: 'too-many', maxElements };
  if (!entry.inputSchema) return returned(await call.enter(entry.callback, [call.context]));
  const given = call.params.arguments ?? (call.server.generation === 'v2' ? {} : undefined);
  const { value, issues } = await applySchema(entry.inputSchema, given);
  return issues
    ? { end: 'bad-input', issues }
    : returned(await call.enter(entry.callback, [value, call.context], true));
}

function countElements(value: unknown): number {
  return typeof value === 'object'
    ? Object.values(value ?? {}).reduce<number>((sum, child) => sum + 1 + countElements(child), 0)
    : 0;
}

async function callTool(call: Call, mcp: McpServer): Promise<Ending> {
  const tool = mcp.tools.get(call.params.name as string);
  const ending = await callWithArguments(call, tool, call.server.options.maxToolInputElements);
  const isV1 = call.server.generation === 'v1';
  if (ending.end !== 'returned') return ending;
  const result = ending.result as Params;
  // The SDK reads these two without looking first, so a handler that returns nothing throws here too.
  if (!isV1 && !tool?.outputSchema) void result.structuredContent;
  if (
    !tool?.outputSchema ||
    (isV1 ? !('content' in result) : result?.resultType === 'input_required') ||
    result.isError
  )
    return ending;
  if (isV1 ? !result.structuredContent : result.structuredContent === undefined) return { end: 'no-output' };
  const { issues } = await applySchema(tool.outputSchema, result.structuredContent);
  return issues
    ? { end: 'bad-output', issues }
    : { ...ending, outputChecked: true, outputIsObject: isV1 || isObjectSchema(mcp, tool.outputSchema) };
}

function isObjectSchema(mcp: McpServer, schema: Schema): boolean {
  try {
    return schema.shape !== undefined || toJsonSchema(mcp.server.program, schema, 'output')?.type === 'object';
  } catch {
    return true;
  }
}

async function readResource(call: Call, mcp: McpServer): Promise<Ending> {
  const uri = call.params.uri as string;
  if (!URL.canParse(uri)) return { end: 'bad-uri' };
  const url = new URL(uri);
  const found = findResource(mcp, url);
  if (!found) return { end: 'missing', href: url.href };
  const { entry, variables } = found;
  if (!entry.enabled && !(variables && call.server.generation === 'v1')) {
    return { end: 'disabled', href: url.href, template: entry.template?.uriTemplate.toString() };
  }
  const result = await call.enter(entry.callback, variables ? [url, variables, call.context] : [url, call.context]);
  return { ...returned(result), cacheHint: entry.cacheHint };
}

async function complete(call: Call, mcp: McpServer): Promise<Ending> {
  const { ref, argument, context } = call.params as {
    ref: { type: string; name: string; uri: string };
    argument: { name: string; value: string };
    context?: unknown;
  };
  let completer: Callback | undefined;
  if (ref.type === 'ref/prompt') {
    const prompt = mcp.prompts.get(ref.name);
    if (!prompt?.enabled) return { end: prompt ? 'disabled' : 'missing' };
    completer = completerOf(prompt.inputSchema?.shape?.[argument.name], call.server.generation === 'v2');
  } else {
    const entry = [...mcp.templates.values()].find(({ template }) => String(template?.uriTemplate) === ref.uri);
    if (!entry && !mcp.resources.has(ref.uri)) return { end: 'missing' };
    completer = entry?.template?.completeCallback(argument.name);
  }
  if (!completer) return returned(null);
  const suggestions = (await call.enter(completer, [argument.value, context])) as unknown[];
  return returned(call.server.generation === 'v2' ? suggestions.map(String) : suggestions.slice());
}
