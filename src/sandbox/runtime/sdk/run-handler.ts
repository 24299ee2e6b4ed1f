// The second half of a call: verify the state, look up, validate, call, and check the output.
// It reports how far it got. `judge_ending` in src/server/pipeline.rs then words the reply.
import { describe, explain, toRpcError } from '../failure';
import { countOrNothing } from '../lenient';
import { disposers, sendEvent } from '../port';
import { Ended, noAnswer, Program } from '../program';
import type { HandlerEnding, Returned, RunHandler } from '../protocol';
import { beforeJson } from './before-json';
import { asFromMounting, createContext } from './context';
import { noteDifferences } from './differences';
import { findResource, type Instance, instanceOf } from './instances';
import { LISTINGS } from './listings';
import type { McpServer, Registration } from './mcp-server';
import { applySchema, completerOf, type Schema, toJsonSchema } from './schemas';
import type { Callback } from './server';

type Params = Record<string, unknown>;

interface Call extends Instance {
  hasReturnedNothing?: boolean;
  method: string;
  params?: Params;
  context: unknown;
  /** The handle that events go to. */
  handle: number;
}

export function runHandler(request: RunHandler, handle: number): Promise<HandlerEnding> {
  return asFromMounting(request.http, () => verifyAndDispatch(request, handle));
}

async function verifyAndDispatch(request: RunHandler, handle: number): Promise<HandlerEnding> {
  const abort = new AbortController();
  disposers.set(handle, () => abort.abort());
  const instance = instanceOf(request.instance);
  const { server } = instance;
  const { method, requestState } = request;
  server.client = request.client;
  Program.latest = server.program;

  const state: { value: unknown } = { value: requestState ?? undefined };
  const context = createContext(server, handle, request, abort.signal, state);
  const verify = server.options.requestState?.verify;
  if (requestState !== null) {
    try {
      state.value = (await verify?.(requestState, context)) ?? state.value;
    } catch (thrown) {
      return { badState: describe(thrown).message };
    }
    sendEvent(handle, verify ? 'stateVerified' : 'stateUnverified');
  }

  const call: Call = { ...instance, method, params: request.params ?? undefined, context, handle };
  try {
    const ending = await dispatch(call);
    if (server.program.ended) return noAnswer();
    const returned = returnedOf(ending);
    noteDifferences(server, returned?.result);
    if (returned && method === 'tools/call') returned.beforeJson = beforeJson(returned.result);
    return ending;
  } catch (thrown) {
    if (thrown instanceof Ended || server.program.ended) return noAnswer();
    // The SDK makes a string of whatever a tool throws that is not an Error.
    const isFromTool = method === 'tools/call' && !server.requestHandlers.has(method);
    const error = toRpcError(isFromTool && !(thrown instanceof Error) ? String(thrown) : thrown);
    const failure = explain(thrown);
    const advice = call.hasReturnedNothing ? 'Your handler returned nothing, so the SDK failed on its result: ' : '';
    return { threw: { error, failure: { ...failure, message: advice + failure.message } } };
  }
}

const returnedOf = (ending: HandlerEnding) =>
  typeof ending === 'object' && 'returned' in ending ? ending.returned : undefined;

const returning = (result: unknown, isFromHandler: boolean): { returned: Returned } => ({
  returned: { result, isFromHandler, cacheHint: undefined, beforeJson: undefined },
});

/** Runs learner code, and tells Rust that it began. */
async function enter(call: Call, callback: Callback, args: unknown[], isValidated = false) {
  sendEvent(call.handle, isValidated ? 'startedValidated' : 'startedUnvalidated');
  return returning(await callback(...(args as never[])), true);
}

async function dispatch(call: Call): Promise<HandlerEnding> {
  const { method, params, context } = call;
  const lowLevel = call.server.requestHandlers.get(method);
  if (lowLevel?.params) {
    const { value, issues } = await applySchema(lowLevel.params, params ?? {});
    return issues ? { badArguments: issues } : enter(call, lowLevel.handler, [value, context], true);
  }
  if (lowLevel) return enter(call, lowLevel.handler, [params ? { method, params } : { method }, context]);
  const mcp = call.mcp as McpServer;
  switch (method) {
    case 'tools/call':
      return callTool(call, mcp);
    case 'prompts/get':
      return callWithArguments(call, mcp.prompts.get(params?.name as string));
    case 'resources/read':
      return readResource(call, mcp);
    case 'completion/complete':
      return complete(call, mcp);
    default:
      return returning(await LISTINGS[method]?.(mcp, context), false);
  }
}

async function callWithArguments(call: Call, entry?: Registration, maxElements?: number): Promise<HandlerEnding> {
  if (!entry) return { notFound: 'name' };
  if (!entry.enabled) return { notFound: 'disabledName' };
  const given = call.params?.arguments ?? {};
  if (maxElements !== undefined && countElements(given) > maxElements) return { tooManyElements: maxElements };
  if (!entry.inputSchema) return enter(call, entry.callback, [call.context]);
  const { value, issues } = await applySchema(entry.inputSchema, given);
  return issues ? { badArguments: issues } : enter(call, entry.callback, [value, call.context], true);
}

function countElements(value: unknown): number {
  return typeof value === 'object'
    ? Object.values(value ?? {}).reduce<number>((sum, child) => sum + 1 + countElements(child), 0)
    : 0;
}

async function callTool(call: Call, mcp: McpServer): Promise<HandlerEnding> {
  const tool = mcp.tools.get(call.params?.name as string);
  const ending = await callWithArguments(call, tool, countOrNothing(call.server.options.maxToolInputElements));
  const returned = returnedOf(ending);
  if (!returned) return ending;

  const isV1 = call.server.generation === 'v1';
  const result = returned.result as Params;
  // The SDK reads the result without looking first, so a handler that returns nothing throws here too.
  call.hasReturnedNothing = result == null;
  if (!tool?.outputSchema) {
    if (!isV1) void result.structuredContent;
    return ending;
  }
  const isOtherKind = isV1 ? !('content' in result) : (result.resultType ?? 'complete') !== 'complete';
  if (isOtherKind || result.isError) return ending;
  if (isV1 ? !result.structuredContent : result.structuredContent === undefined) return 'noOutput';
  const { issues } = await applySchema(tool.outputSchema, result.structuredContent);
  if (issues) return { badOutput: issues };
  returned.outputSchema = isV1 || isObjectSchema(mcp, tool.outputSchema) ? 'object' : 'other';
  return ending;
}

function isObjectSchema(mcp: McpServer, schema: Schema): boolean {
  try {
    return schema.shape !== undefined || toJsonSchema(mcp.server.program, schema, 'output')?.type === 'object';
  } catch {
    return true;
  }
}

async function readResource(call: Call, mcp: McpServer): Promise<HandlerEnding> {
  const url = URL.parse(call.params?.uri as string);
  if (!url) return { notFound: 'invalidUri' };
  const found = findResource(mcp, url);
  if (!found) return { notFound: { uri: url.href } };
  const { entry, variables } = found;
  // v1 does not look at whether a template is enabled.
  if (!entry.enabled && !(variables && call.server.generation === 'v1')) {
    const template = entry.template?.uriTemplate.toString();
    return { notFound: template === undefined ? { disabledUri: url.href } : { disabledTemplate: template } };
  }
  const ending = await enter(call, entry.callback, variables ? [url, variables, call.context] : [url, call.context]);
  ending.returned.cacheHint = entry.cacheHint;
  return ending;
}

async function complete(call: Call, mcp: McpServer): Promise<HandlerEnding> {
  const { ref, argument, context } = call.params as {
    ref: { type: string; name: string; uri: string };
    argument: { name: string; value: string };
    context?: unknown;
  };
  let completer: Callback | undefined;
  if (ref.type === 'ref/prompt') {
    const prompt = mcp.prompts.get(ref.name);
    if (!prompt?.enabled) return { notFound: prompt ? 'disabledName' : 'name' };
    completer = completerOf(prompt.inputSchema?.shape?.[argument.name], call.server.generation === 'v2');
  } else {
    const entry = [...mcp.templates.values()].find(({ template }) => String(template?.uriTemplate) === ref.uri);
    if (!entry && !mcp.resources.has(ref.uri)) return { notFound: 'name' };
    completer = entry?.template?.completeCallback(argument.name);
  }
  if (!completer) return returning(null, false);
  const suggestions = (await enter(call, completer, [argument.value, context])).returned.result as unknown[];
  return returning(call.server.generation === 'v2' ? suggestions.map(String) : suggestions.slice(), true);
}
