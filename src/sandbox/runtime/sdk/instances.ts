// The first half of a call: run the factory and say what it made.
import { explain } from '../failure';
import { countOrNothing, textOrNothing, textsOf } from '../lenient';
import { disposers } from '../port';
import { noAnswer, type Program, programOf } from '../program';
import type { ChallengeScopes, DeliverNotification, InstanceDescription, RunFactory } from '../protocol';
import type { ScopeChallenge } from '../protocol';
import { asFromMounting, httpOf } from './context';
import { insideOf } from './facade';
import { inputSchemaOf } from './listings';
import { McpServer, type Registration } from './mcp-server';
import { applySchema } from './schemas';
import { type Message, Server } from './server';

export interface Instance {
  server: Server;
  /** Absent for a low-level `Server`. */
  mcp?: McpServer;
}

const instances = new Map<number, Instance>();

export function instanceOf(handle: number): Instance {
  const instance = instances.get(handle);
  if (!instance) throw new Error('Connection closed');
  return instance;
}

export async function runFactory(args: RunFactory): Promise<InstanceDescription> {
  const program = programOf(args.program);
  let isReleased = false;
  disposers.set(args.instance, () => (isReleased = true));
  const instance = await asFromMounting(args.http, () => callFactory(program, args));
  const { server } = instance;
  if (server.handle) throw new Error('The factory returned an instance that is still serving another request.');
  if (isReleased) throw new Error('Connection closed');

  program.hasServed = true;
  server.handle = args.instance;
  server.hasServedModernEra ||= args.era === 'modern';
  instances.set(args.instance, instance);
  disposers.set(args.instance, () => {
    instances.delete(args.instance);
    server.handle = undefined;
    if (!program.ended) program.guard(() => server.onclose?.());
  });
  return describeInstance(instance, args.tool);
}

async function callFactory(program: Program, args: RunFactory): Promise<Instance> {
  const http = httpOf(args.http);
  const context = {
    era: args.era,
    authInfo: http?.authInfo,
    get requestInfo() {
      return http?.request();
    },
  };
  try {
    const product = insideOf(await program.mounts.factories[args.factory]?.(context));
    if (program.hasGivenWay) return noAnswer();
    if (product instanceof McpServer) return { server: product.server, mcp: product };
    if (product instanceof Server) return { server: product };
    throw new TypeError('The factory must return a server. End it with `return server;`.');
  } catch (thrown) {
    if (program.hasGivenWay) return noAnswer();
    program.notify({ broken: explain(thrown) });
    throw thrown;
  }
}

function describeInstance({ server, mcp }: Instance, toolName: string | null): InstanceDescription {
  const { instructions, cacheHints, inputRequired } = server.options;
  const tool = toolName === null ? undefined : mcp?.tools.get(toolName);
  const registers = mcp ? [mcp.tools, mcp.prompts, mcp.resources, mcp.templates] : [];
  return {
    info: server.info,
    capabilities: server.capabilities,
    instructions: textOrNothing(instructions),
    cacheHints,
    shim: {
      isOn: inputRequired?.legacyShim !== false,
      maxRounds: countOrNothing(inputRequired?.maxRounds),
      roundTimeoutMs: countOrNothing(inputRequired?.roundTimeoutMs),
    },
    methods: server.methods(),
    mirroringSchema: mcp && tool?.enabled ? headerSchemaOf(mcp, tool) : undefined,
    challengesScopes: registers.some((register) => [...register.values()].some((entry) => entry.scopeChallenge)),
    hasServedModernEra: server.hasServedModernEra,
  };
}

export async function challengeScopes({ instance, request, http }: ChallengeScopes): Promise<ScopeChallenge | null> {
  const { mcp } = instanceOf(instance);
  const demand = mcp && (await targetOf(mcp, request)?.scopeChallenge?.({ request, authInfo: httpOf(http)?.authInfo }));
  if (demand === undefined || demand === null) return null;
  const { scopes, errorDescription } = demand as Record<string, unknown>;
  return { scopes: textsOf(scopes), description: textOrNothing(errorDescription) };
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
  // v2 also finds one that was registered in another spelling, such as without its last slash.
  const isSame = (uri: string) => mcp.server.generation === 'v2' && URL.parse(uri)?.href === url.href;
  const entry = mcp.resources.get(url.href) ?? [...mcp.resources].find(([uri]) => isSame(uri))?.[1];
  if (entry) return { entry };
  for (const candidate of mcp.templates.values()) {
    const variables = candidate.template?.uriTemplate.match(url.href);
    if (variables) return { entry: candidate, variables };
  }
  return undefined;
}

export async function deliverNotification({ instance, client, notification }: DeliverNotification) {
  const { server } = instanceOf(instance);
  server.client = client;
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
