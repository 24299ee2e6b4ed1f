// The first half of a call: run the factory and say what it made.
import { explain } from '../failure';
import { disposers } from '../port';
import { programOf } from '../program';
import { asFromMounting, type HttpFacts, httpOf } from './context';
import { insideOf } from './facade';
import { inputSchemaOf } from './listings';
import { McpServer, type Registration } from './mcp-server';
import { applySchema } from './schemas';
import { type Message, type Peer, Server } from './server';

export interface Instance {
  server: Server;
  mcp?: McpServer;
  /** It takes `tools/call`, and has no headers or scopes that Rust must check first. */
  isPlain?: boolean;
}

const instances = new Map<number, Instance>();
/** The factories that are still running. */
export const unfinished = new Map<number, Promise<unknown>>();

export function instanceOf(id: number): Instance {
  const instance = instances.get(id);
  if (!instance) throw new Error('Connection closed');
  return instance;
}

export function instantiate(message: Parameters<typeof runFactory>[0]): Promise<unknown> {
  const making = asFromMounting(message.http, () => runFactory(message)).finally(() =>
    unfinished.delete(message.handle),
  );
  unfinished.set(message.handle, making);
  return making;
}

async function runFactory(message: {
  handle: number;
  program: number;
  factory: number;
  era: string;
  http?: HttpFacts;
  request?: Message;
}) {
  const program = programOf(message.program);
  let dropped = false;
  disposers.set(message.handle, () => (dropped = true));
  const http = httpOf(message.http);
  const context = {
    era: message.era,
    authInfo: http?.authInfo,
    get requestInfo() {
      return http?.request();
    },
  };
  let product: unknown;
  try {
    product = insideOf(await program.mounts.factories[message.factory]?.(context));
    if (!(product instanceof McpServer || product instanceof Server)) {
      throw new TypeError('The factory must return a server. End it with `return server;`.');
    }
  } catch (thrown) {
    program.emit('problem', { ...explain(thrown), fatal: true });
    throw thrown;
  }
  const instance: Instance =
    product instanceof McpServer ? { server: product.server, mcp: product } : { server: product };
  const { server, mcp } = instance;
  if (server.handle) throw new Error('The factory returned an instance that is still serving another request.');
  if (dropped) throw new Error('Connection closed');

  server.handle = message.handle;
  server.wasModern ||= message.era === 'modern';
  instances.set(message.handle, instance);
  disposers.set(message.handle, () => {
    instances.delete(message.handle);
    server.handle = undefined;
    if (!program.ended) program.guard(() => server.onclose?.());
  });

  const { instructions, cacheHints, inputRequired } = server.options;
  const target = mcp && message.request && targetOf(mcp, message.request);
  const inputSchema =
    mcp && target && message.request?.method === 'tools/call' ? headerSchemaOf(mcp, target) : undefined;
  const guardsScopes = [mcp?.tools, mcp?.prompts, mcp?.resources, mcp?.templates].some((table) =>
    [...(table?.values() ?? [])].some((entry) => entry.scopeChallenge),
  );
  instance.isPlain = !inputSchema && !guardsScopes && server.registryMethods.has('tools/call');
  return {
    info: server.info,
    capabilities: server.capabilities,
    options: { instructions, cacheHints, inputRequired },
    methods: server.methods(),
    inputSchema,
    guardsScopes,
    wasModern: server.wasModern,
    isPlain: instance.isPlain,
  };
}

/** Asks the tool, prompt or resource whether this caller needs further scopes. */
export function challenge({ instance, request, http }: { instance: number; request: Message; http: HttpFacts }) {
  const { mcp } = instanceOf(instance);
  return mcp && targetOf(mcp, request)?.scopeChallenge?.({ request, authInfo: httpOf(http)?.authInfo });
}

/** Rust needs the schema before dispatch only if it mirrors arguments in headers. */
function headerSchemaOf(mcp: McpServer, tool: Registration) {
  try {
    const schema = inputSchemaOf(mcp, tool);
    return JSON.stringify(schema).includes('"x-mcp-header"') ? schema : undefined;
  } catch {
    // A schema that cannot be listed can still validate a call.
    return undefined;
  }
}

function targetOf(mcp: McpServer, { method, params = {} }: Message): Registration | undefined {
  const { name, uri } = params as { name: string; uri: string };
  if (method === 'resources/read') return URL.canParse(uri) ? findResource(mcp, new URL(uri))?.entry : undefined;
  const entry = (method === 'tools/call' ? mcp.tools : method === 'prompts/get' ? mcp.prompts : undefined)?.get(name);
  return entry?.enabled ? entry : undefined;
}

export function findResource(mcp: McpServer, url: URL): { entry: Registration; variables?: object } | undefined {
  const entry = mcp.resources.get(url.href);
  if (entry) return { entry };
  for (const candidate of mcp.templates.values()) {
    const variables = candidate.template?.uriTemplate.match(url.href);
    if (variables) return { entry: candidate, variables };
  }
  return undefined;
}

/** Passes a client's notification to whatever the learner set up to hear it. */
export async function hear({ instance, peer, notification }: { instance: number; peer: Peer; notification: Message }) {
  const { server } = instanceOf(instance);
  server.peer = peer;
  const own = server.notificationHandlers.get(notification.method);
  try {
    if (own?.params) {
      const { value, issues } = await applySchema(own.params, { ...notification.params });
      if (!issues) await own.handler(value as never, notification as never);
    } else if (own) await own.handler(notification as never);
    else if (notification.method === 'notifications/initialized') server.oninitialized?.();
  } catch (thrown) {
    server.onerror?.(thrown as Error);
  }
}
