// The classes and functions that replace the SDK's own, so that the Rust engine serves the file.
import type { ServerEvent, ServerEventBus } from '@modelcontextprotocol/server';
import { library } from '../libraries';
import type { Generation, Program } from '../program';
import { fetchThroughRust } from '../streams';
import { McpServer, McpServerV1 } from './mcp-server';
import type { Factory, FetchHandler } from './mounts';
import { Server, type ServerOptions } from './server';

interface HandlerOptions {
  legacy?: string;
  responseMode?: string;
  maxRequestBodySize?: number;
  maxSubscriptions?: number;
  bus?: ServerEventBus;
}

interface TransportOptions {
  sessionIdGenerator?: () => string;
  onsessioninitialized?: (id: string) => unknown;
  onsessionclosed?: (id: string) => unknown;
}

export function standIns(program: Program, generation: Generation) {
  const { mounts } = program;
  const owners = new WeakMap<Server, McpServer>();
  const made = (product: object) => mounts.settled || mounts.servers.push(product);
  const factoryIndex = (factory: Factory) => mounts.factories.push(factory) - 1;

  class StdioServerTransport {
    attach(server: Server) {
      mounts.connected = owners.get(server) ?? server;
    }
  }

  class WebStandardStreamableHTTPServerTransport {
    sessionId?: string;
    onclose?: () => void;
    #factory?: number;

    constructor(readonly options: TransportOptions = {}) {}

    attach(server: Server) {
      this.#factory = factoryIndex(() => owners.get(server) ?? server);
    }

    async handleRequest(request: Request, extras?: Parameters<FetchHandler['fetch']>[1]) {
      if (this.#factory === undefined) throw new Error('Connect a server to this transport first.');
      const sessionId = this.sessionId ?? this.options.sessionIdGenerator?.();
      const target = { kind: 'transport', factory: this.#factory, options: { ...this.options, sessionId } };
      const response = await fetchThroughRust(program, target, request, extras);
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
      program.emit('close', { factory: this.#factory });
      mounts.factories[this.#factory] = () => undefined;
      this.onclose?.();
    }
  }

  function createMcpHandler(factory: Factory, { bus: given, ...options }: HandlerOptions = {}) {
    const index = factoryIndex(factory);
    const bus = given ?? new (library('sdk2').server.InMemoryServerEventBus)();
    const subscribe = (stream: number) =>
      bus.subscribe((change) => program.emit('change', { factory: index, stream, change }));
    const listens = (request: Request) => request.headers.get('mcp-method') === 'subscriptions/listen';
    const announce = (kind: ServerEvent['kind']) => (uri?: string) =>
      bus.publish({ kind, ...(uri && { uri }) } as ServerEvent);
    const target = { kind: 'handler', factory: index, options };
    return {
      fetch: (request: Request, extras?: Parameters<FetchHandler['fetch']>[1]) =>
        fetchThroughRust(program, target, request, extras, listens(request) ? subscribe : undefined),
      bus,
      notify: {
        toolsChanged: announce('tools_list_changed'),
        promptsChanged: announce('prompts_list_changed'),
        resourcesChanged: announce('resources_list_changed'),
        resourceUpdated: announce('resource_updated'),
      },
      close: async () => program.emit('close', { factory: index }),
    };
  }

  return {
    Server: class extends Server {
      constructor(info: object, options?: ServerOptions) {
        super(program, generation, info, options);
        made(this);
      }
    },
    McpServer: class extends (generation === 'v1' ? McpServerV1 : McpServer) {
      constructor(info: object, options?: ServerOptions) {
        super(new Server(program, generation, info, options));
        owners.set(this.server, this);
        made(this);
      }
    },
    StdioServerTransport,
    WebStandardStreamableHTTPServerTransport,
    createMcpHandler,
    serveStdio: (_factory: Factory, _options?: object) => ({ close: async () => {} }),
  };
}
