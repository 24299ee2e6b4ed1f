// Runs a file on the official SDK itself, behind the same wire.
import { explain } from '../failure';
import { library } from '../libraries';
import type { Program } from '../program';
import type { Generation } from '../protocol';
import { type Entry, type FetchHandler, type HttpEntry, mountStdio, toSdkChange } from './mounts';

type Class = new (...args: never[]) => object;
type Connectable = { connect(transport: unknown): Promise<void> };

/** The official classes, taught to use this program's streams and to say when they are made. */
export function officialParts(program: Program, generation: Generation) {
  const { mounts, process } = program;
  const sdk1 = generation === 'v1' ? library('sdk1') : undefined;
  const sdk2 = generation === 'v2' ? library('sdk2') : undefined;
  const noted = (Base: Class) =>
    new Proxy(Base, {
      construct(target, args, subclass) {
        const product = Reflect.construct(target, args, subclass);
        if (!mounts.settled) mounts.servers.push(product);
        return product;
      },
    });

  const Stdio = (sdk1 ?? sdk2)?.stdio.StdioServerTransport as unknown as new (...streams: unknown[]) => {
    start(): Promise<void>;
  };
  class ProgramTransport extends Stdio {
    constructor() {
      super(process.stdin, process.stdout);
    }

    override async start() {
      // On HTTP the server is connected to another transport instead.
      if (program.options.transport === 'stdio') await super.start();
    }
  }

  class StdioServerTransport extends ProgramTransport {
    override async start() {
      mountStdio(program, { connected: mounts.servers.at(-1) });
      await super.start();
    }
  }

  return {
    Server: noted((sdk1?.server ?? sdk2?.server)?.Server as Class),
    McpServer: noted((sdk1?.mcp ?? sdk2?.server)?.McpServer as Class),
    StdioServerTransport,
    WebStandardStreamableHTTPServerTransport: (sdk1?.webTransport ?? sdk2?.server)
      ?.WebStandardStreamableHTTPServerTransport,
    createMcpHandler: sdk2?.server.createMcpHandler,
    serveStdio: (factory: never, options?: object) =>
      sdk2?.stdio.serveStdio(factory, { transport: new ProgramTransport() as never, ...options }),
  };
}

type Parts = ReturnType<typeof officialParts>;

/** Does for the official SDK what the engine does for a file that does not mount itself. */
export async function mountOfficially(program: Program, parts: Parts, entry: Entry): Promise<void> {
  const { mounts } = program;
  const { factory: own, connected } = entry;
  if (!own) return;
  // The SDK answers a failing factory with a bare error, and the learner needs the cause.
  const factory: typeof own = async (context) => {
    try {
      return await own(context);
    } catch (thrown) {
      program.notify({ threw: explain(thrown) });
      throw thrown;
    }
  };
  const needsSessions = connected || program.generation === 'v1';
  if (program.options.transport === 'http') {
    mounts.http ??= needsSessions ? withSessions(program, parts, factory) : stateless(program, factory);
  } else if (!mounts.stdio && !mounts.connected) {
    if (needsSessions) await ((await factory({})) as Connectable).connect(new parts.StdioServerTransport());
    else parts.serveStdio(factory as never);
  }
}

function stateless(program: Program, factory: NonNullable<Entry['factory']>): HttpEntry {
  const { server } = library('sdk2');
  const handler = server.createMcpHandler(factory as never) as FetchHandler;
  program.mounts.announce = (change) =>
    (handler as ReturnType<typeof server.createMcpHandler>).bus.publish(toSdkChange(change) as never);
  return (request, authInfo) => {
    const refusal =
      program.options.guardedPort !== null &&
      (server.hostHeaderValidationResponse(request, server.localhostAllowedHostnames()) ??
        server.originValidationResponse(request, server.localhostAllowedOrigins()));
    return refusal || handler.fetch(request, { authInfo });
  };
}

function withSessions(program: Program, parts: Parts, factory: NonNullable<Entry['factory']>): HttpEntry {
  type Transport = { handleRequest: FetchHandler['fetch'] };
  const WebTransport = parts.WebStandardStreamableHTTPServerTransport as new (options: object) => Transport;
  const sessions = new Map<string, Transport>();
  const { guardedPort } = program.options;
  const allowedHosts = [`localhost:${guardedPort}`, `127.0.0.1:${guardedPort}`];
  return async (request, authInfo) => {
    const id = request.headers.get('mcp-session-id');
    if (id) return sessions.get(id)?.handleRequest(request, { authInfo }) ?? new Response(null, { status: 404 });
    const transport: Transport = new WebTransport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (session: string) => void sessions.set(session, transport),
      onsessionclosed: (session: string) => void sessions.delete(session),
      enableDnsRebindingProtection: guardedPort !== null,
      allowedHosts,
      allowedOrigins: allowedHosts.map((host) => `http://${host}`),
    });
    const server = (await factory({})) as Connectable & { close(): Promise<void> };
    await server.close();
    await server.connect(transport);
    return transport.handleRequest(request, { authInfo });
  };
}
