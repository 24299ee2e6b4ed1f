// The classes and functions that replace the SDK's own, so that the Rust engine serves the file.
import type { ServerEvent, ServerEventBus } from '@modelcontextprotocol/server';
import { fetchThroughRust } from '../fetches';
import { countOrNothing, textOrNothing, textsOf } from '../lenient';
import { library } from '../libraries';
import type { Program } from '../program';
import type * as Protocol from '../protocol';
import { facadeClass, MCP_SERVER, MCP_SERVER_V1, SERVER } from './facade';
import { McpServer, McpServerV1 } from './mcp-server';
import { type Factory, type FetchHandler, mountStdio, type StdioOptions } from './mounts';
import { Server, type ServerOptions } from './server';
import { transportClass } from './transport';

interface HandlerOptions {
  legacy?: string;
  responseMode?: string;
  maxRequestBodySize?: number;
  maxSubscriptions?: number;
  bus?: ServerEventBus;
}

interface TransportOptions {
  sessionIdGenerator?: () => string;
  enableJsonResponse?: boolean;
  enableDnsRebindingProtection?: boolean;
  allowedHosts?: string[];
  allowedOrigins?: string[];
  maxRequestBodySize?: number;
  onsessioninitialized?: (id: string) => unknown;
  onsessionclosed?: (id: string) => unknown;
}

/** Options of the SDK that would change the traffic, and that the engine does not model. */
const UNMODELLED_OPTIONS = [
  'debouncedNotificationMethods',
  'enforceStrictCapabilities',
  'eventStore',
  'extensions',
  'logger',
  'openTelemetry',
  'retryInterval',
  'supportedProtocolVersions',
  'taskStore',
  'transport',
];

function forHandler(options: HandlerOptions): Protocol.HandlerOptions {
  const { responseMode } = options;
  return {
    rejectsLegacy: options.legacy === 'reject',
    responseMode: responseMode === 'json' || responseMode === 'sse' ? responseMode : 'auto',
    maxBodyBytes: countOrNothing(options.maxRequestBodySize),
    maxSubscriptions: countOrNothing(options.maxSubscriptions),
  };
}

function forTransport(options: TransportOptions, sessionId?: string): Protocol.TransportOptions {
  const allowLists = { hosts: textsOf(options.allowedHosts), origins: textsOf(options.allowedOrigins) };
  return {
    sessionId: textOrNothing(sessionId),
    repliesWithJson: options.enableJsonResponse === true,
    maxBodyBytes: countOrNothing(options.maxRequestBodySize),
    allowLists: options.enableDnsRebindingProtection ? allowLists : undefined,
  };
}

export function standIns(program: Program, generation: Protocol.Generation) {
  const { mounts } = program;
  /** What the file made each server as. */
  const facades = new WeakMap<Server, object>();
  const noteUnmodelled = (options: object = {}) => {
    for (const name of UNMODELLED_OPTIONS)
      if (Reflect.get(options, name)) program.needOfficialSdk(`the option \`${name}\``);
  };
  const made = (product: object) => mounts.settled || mounts.servers.push(product);
  const factoryIndex = (factory: Factory) => mounts.factories.push(factory) - 1;

  const Transport = transportClass(program);

  class StdioServerTransport extends Transport {
    override attach(server: Server) {
      super.attach(server);
      mountStdio(program, { connected: facades.get(server) });
    }

    async close() {}
  }

  class WebStandardStreamableHTTPServerTransport extends Transport {
    sessionId?: string;
    onclose?: () => void;
    #factory?: number;

    constructor(readonly options: TransportOptions = {}) {
      super();
      noteUnmodelled(options);
    }

    override attach(server: Server) {
      super.attach(server);
      this.#factory = factoryIndex(() => facades.get(server));
    }

    async handleRequest(request: Request, extras?: Parameters<FetchHandler['fetch']>[1]) {
      if (this.#factory === undefined) throw new Error('Connect a server to this transport first.');
      const sessionId = this.sessionId ?? this.options.sessionIdGenerator?.();
      const transport = { factory: this.#factory, options: forTransport(this.options, sessionId) };
      const response = await fetchThroughRust(program, { transport }, request, extras);
      if (sessionId && !this.sessionId && response.headers.has('mcp-session-id')) {
        this.sessionId = sessionId;
        await this.options.onsessioninitialized?.(sessionId);
      }
      if (request.method === 'DELETE' && response.ok) {
        await this.options.onsessionclosed?.(this.sessionId ?? '');
        await this.close();
      }
      return response;
    }

    async close() {
      if (this.#factory === undefined) return;
      program.emit({ mounting: { closed: { factory: this.#factory } } });
      mounts.factories[this.#factory] = () => undefined;
      this.onclose?.();
    }
  }

  function createMcpHandler(factory: Factory, { bus: given, ...options }: HandlerOptions = {}) {
    const index = factoryIndex(factory);
    const bus = given ?? new (library('sdk2').server.InMemoryServerEventBus)();
    const subscribe = (fetch: number) =>
      bus.subscribe((change) => program.emit({ mounting: { change: { factory: index, fetch, change } } }));
    const listens = (request: Request) => request.headers.get('mcp-method') === 'subscriptions/listen';
    const announce = (kind: ServerEvent['kind']) => (uri?: string) =>
      bus.publish({ kind, ...(uri && { uri }) } as ServerEvent);
    const modernCalls = new Set<() => void>();
    let isClosed = false;
    const destination = { handler: { factory: index, options: forHandler(options) } };
    return {
      async fetch(request: Request, extras?: Parameters<FetchHandler['fetch']>[1]) {
        if (isClosed) throw new Error('This MCP handler has been closed');
        if (listens(request)) return fetchThroughRust(program, destination, request, extras, subscribe);
        // The SDK lets a legacy request run on, and only a modern one has this header.
        const onClose = request.headers.has('mcp-method') ? modernCalls : undefined;
        return fetchThroughRust(program, destination, request, { ...extras, onClose });
      },
      bus,
      notify: {
        toolsChanged: announce('tools_list_changed'),
        promptsChanged: announce('prompts_list_changed'),
        resourcesChanged: announce('resources_list_changed'),
        resourceUpdated: announce('resource_updated'),
      },
      async close() {
        isClosed = true;
        program.emit({ mounting: { closed: { factory: index } } });
        for (const cutOff of modernCalls) cutOff();
      },
    };
  }

  const ServerFacade = facadeClass(program, SERVER);

  function createServer(info: object, options?: ServerOptions) {
    noteUnmodelled(options);
    return new Server(program, generation, info, options);
  }

  return {
    Server: class extends ServerFacade {
      constructor(info: object, options?: ServerOptions) {
        const server = createServer(info, options);
        super(server);
        facades.set(server, this);
        made(this);
      }
    },
    McpServer: class extends facadeClass(program, generation === 'v1' ? MCP_SERVER_V1 : MCP_SERVER) {
      readonly server: object;

      constructor(info: object, options?: ServerOptions) {
        const server = createServer(info, options);
        super(generation === 'v1' ? new McpServerV1(server) : new McpServer(server));
        this.server = new ServerFacade(server);
        facades.set(server, this);
        made(this);
      }
    },
    StdioServerTransport,
    WebStandardStreamableHTTPServerTransport,
    createMcpHandler,
    serveStdio(_factory: Factory, options?: StdioOptions) {
      noteUnmodelled(options);
      if (options?.maxSubscriptions) program.needOfficialSdk('the option `maxSubscriptions` on stdio');
      return { close: async () => {} };
    },
  };
}
