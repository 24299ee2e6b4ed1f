// The classes that a file sees. They have the SDK's public members and no others, so a subclass may use any name.
import type { Program } from '../program';

const insides = new WeakMap<object, object>();

/** The object that does the work for an `McpServer` or a `Server`. */
export const insideOf = (facade: unknown) => insides.get(facade as object);

export interface Members {
  methods: string[];
  properties?: string[];
  /** Members of the real class that the engine does not model. */
  unmodelled?: string[];
}

export function facadeClass(program: Program, { methods, properties = [], unmodelled = [] }: Members) {
  class Facade {
    constructor(inside: object) {
      insides.set(this, inside);
    }
  }
  const inside = (facade: object) => insides.get(facade) as Record<string, (...args: unknown[]) => unknown>;
  const define = (name: string, descriptor: PropertyDescriptor & ThisType<Facade>) =>
    Object.defineProperty(Facade.prototype, name, { configurable: true, ...descriptor });

  for (const name of methods) {
    define(name, {
      writable: true,
      value(...args: unknown[]) {
        return inside(this)[name]?.(...args);
      },
    });
  }
  for (const name of properties) {
    define(name, {
      get() {
        return inside(this)[name];
      },
      set(value) {
        inside(this)[name] = value;
      },
    });
  }
  for (const name of unmodelled) {
    define(name, {
      get: () => program.refuseOnEngine(`\`${name}\``),
      set: () => program.needOfficialSdk(`\`${name}\``),
    });
  }
  return Facade;
}

const SHARED = [
  'connect',
  'close',
  'sendLoggingMessage',
  'sendToolListChanged',
  'sendResourceListChanged',
  'sendPromptListChanged',
];

export const SERVER: Members = {
  methods: [
    ...SHARED,
    'createElicitationCompletionNotifier',
    'createMessage',
    'elicitInput',
    'getCapabilities',
    'getClientCapabilities',
    'getClientVersion',
    'getNegotiatedProtocolVersion',
    'listRoots',
    'notification',
    'ping',
    'registerCapabilities',
    'removeNotificationHandler',
    'removeRequestHandler',
    'request',
    'sendResourceUpdated',
    'setNotificationHandler',
    'setRequestHandler',
  ],
  properties: ['onclose', 'onerror', 'oninitialized', 'transport'],
  unmodelled: [
    'assertCanSetRequestHandler',
    'experimental',
    'fallbackNotificationHandler',
    'fallbackRequestHandler',
    'projectCallToolResult',
  ],
};

export const MCP_SERVER: Members = {
  methods: [...SHARED, 'isConnected', 'registerPrompt', 'registerResource', 'registerTool'],
  unmodelled: ['experimental', 'resolveScopeChallenge', 'toolInputSchemaJson', '_registeredTools'],
};

export const MCP_SERVER_V1: Members = { ...MCP_SERVER, methods: [...MCP_SERVER.methods, 'prompt', 'resource', 'tool'] };
