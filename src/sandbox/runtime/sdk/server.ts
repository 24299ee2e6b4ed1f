// The inside of the stand-in for the SDK's low-level `Server`. It keeps what the learner's code sets up.
import { countOrNothing } from '../lenient';
import { libraryIfInstalled, libraryOnDemand } from '../libraries';
import { sendEvent } from '../port';
import type { Program } from '../program';
import type { ClientDescription, Generation, Methods, OutboundKind } from '../protocol';
import { sendOutbound } from './outbound';
import { applySchema, isSchema, type JsonSchema, type Schema } from './schemas';

export type Callback = (...args: never[]) => unknown;
export interface Message {
  method: string;
  params?: Record<string, unknown>;
}
export interface ServerOptions {
  capabilities?: Record<string, Record<string, unknown> | undefined>;
  instructions?: string;
  cacheHints?: object;
  inputRequired?: { legacyShim?: boolean; maxRounds?: number; roundTimeoutMs?: number };
  maxToolInputElements?: number;
  jsonSchemaValidator?: {
    getValidator(schema: JsonSchema): (value: unknown) => { valid: boolean; errorMessage?: string };
  };
  requestState?: { verify?: (state: string, context: unknown) => unknown };
}
export interface StandInTransport {
  attach(server: Server): void;
  close?(): Promise<void>;
}
interface RequestOptions {
  relatedRequestId?: unknown;
  timeout?: number;
}

const CAPABILITY_OF: Record<string, string> = {
  tools: 'tools',
  prompts: 'prompts',
  resources: 'resources',
  completion: 'completions',
  logging: 'logging',
};

export class Server {
  readonly requestHandlers = new Map<string, { handler: Callback; params?: Schema }>();
  readonly notificationHandlers = new Map<string, { handler: Callback; params?: Schema }>();
  /** The methods that `McpServer` answers from its registrations. */
  readonly registryMethods = new Set<string>();
  capabilities: NonNullable<ServerOptions['capabilities']>;
  /** Rust's handle, while it is serving this instance. */
  handle?: number;
  transport?: StandInTransport;
  client: ClientDescription = { capabilities: null, info: null, version: null };
  /** The SDK marks an instance for good once it has served the modern era. */
  hasServedModernEra = false;
  isClosed = false;
  oninitialized?: () => void;
  onclose?: () => void;
  onerror?: (error: Error) => void;

  constructor(
    readonly program: Program,
    readonly generation: Generation,
    readonly info: object,
    readonly options: ServerOptions = {},
  ) {
    this.capabilities = { ...options.capabilities };
  }

  methods(): Methods {
    return { registered: [...this.registryMethods], lowLevel: [...this.requestHandlers.keys()] };
  }

  async connect(transport: StandInTransport): Promise<void> {
    if (this.transport) throw new Error('Already connected to a transport. Use a separate server per connection.');
    if (typeof transport?.attach !== 'function') this.program.refuseOnEngine('a transport of another kind');
    this.transport = transport;
    this.isClosed = false;
    transport.attach(this);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.transport?.close?.();
  }

  registerCapabilities(added: NonNullable<ServerOptions['capabilities']>): void {
    if (this.transport || this.handle) throw new Error('Cannot register capabilities after connecting to transport');
    for (const [name, details] of Object.entries(added))
      this.capabilities[name] = { ...this.capabilities[name], ...details };
  }

  getCapabilities = () => this.capabilities;
  getClientCapabilities = () => this.client.capabilities ?? undefined;
  getClientVersion = () => this.client.info ?? undefined;
  getNegotiatedProtocolVersion = () => this.client.version ?? undefined;

  setRequestHandler(name: unknown, ...rest: [Callback] | [{ params: Schema }, Callback]): void {
    const method = this.#methodOf(name);
    const capability = method.endsWith('subscribe') ? undefined : CAPABILITY_OF[method.split('/')[0] ?? ''];
    if (capability && !this.capabilities[capability]) {
      throw new Error(`Server does not support ${capability} (required for ${method})`);
    }
    this.requestHandlers.set(method, rest.length === 1 ? { handler: rest[0] } : { handler: rest[1], ...rest[0] });
    if (this.handle) sendEvent(this.handle, { methodsChanged: this.methods() });
  }

  removeRequestHandler(method: string): void {
    this.requestHandlers.delete(method);
    this.registryMethods.delete(method);
    if (this.handle) sendEvent(this.handle, { methodsChanged: this.methods() });
  }

  setNotificationHandler(name: unknown, ...rest: [Callback] | [{ params: Schema }, Callback]): void {
    const entry = rest.length === 1 ? { handler: rest[0] } : { handler: rest[1], ...rest[0] };
    this.notificationHandlers.set(this.#methodOf(name), entry);
  }

  removeNotificationHandler = (method: string) => void this.notificationHandlers.delete(method);

  /** v2 names a method by its string, v1 by its zod schema. */
  #methodOf(name: unknown): string {
    if (this.generation === 'v2') {
      if (typeof name === 'string') return name;
      throw new TypeError("SDK v2 names a handler by its method, such as 'tools/list', not by a schema.");
    }
    const literal = (name as { shape?: { method?: { value?: unknown } } }).shape?.method?.value;
    if (typeof literal !== 'string') throw new Error('Schema is missing a method literal');
    return literal;
  }

  /** Asks Rust to send something to the client. `handler` is the call that it belongs to, if any. */
  async #send(kind: OutboundKind, { method, params }: Message, options?: RequestOptions, handler?: number) {
    if (!this.handle) throw new Error('Not connected');
    this.program.countOutput();
    const outcome = await sendOutbound(this.handle, {
      kind,
      method: String(method),
      params,
      handler,
      relatedRequest: options?.relatedRequestId,
      timeoutMs: countOrNothing(options?.timeout),
    });
    if ('notSent' in outcome) throw new Error(outcome.notSent);
    if ('error' in outcome) throw this.#asSdkError(outcome.error);
    return outcome.result;
  }

  #asSdkError(error: { code: number; message: string; data?: unknown }): Error {
    const Class =
      this.generation === 'v1'
        ? libraryIfInstalled('sdk1')?.types.McpError
        : libraryIfInstalled('sdk2')?.server.ProtocolError;
    if (!Class) return Object.assign(new Error(), error);
    return Object.assign(new Class(error.code, '', error.data), { message: error.message });
  }

  async notification(notification: Message, options?: RequestOptions, via?: number): Promise<void> {
    await this.#send('notification', notification, options, via);
  }

  async log(params: Message['params'], via?: number): Promise<void> {
    await this.#send('log', { method: 'notifications/message', params }, undefined, via);
  }

  async request(
    request: Message,
    second?: Schema | RequestOptions,
    third?: RequestOptions,
    via?: number,
  ): Promise<unknown> {
    const [schema, options] = isSchema(second) ? [second, third] : [undefined, second];
    const result = await this.#send('request', request, options, via);
    const checked = schema ? await applySchema(schema, result) : { value: result };
    if (checked.issues)
      throw new Error(
        `Invalid result for ${request.method}: ${checked.issues.map((issue) => issue.message).join(', ')}`,
      );
    return checked.value;
  }

  async elicitInput(params: { requestedSchema?: JsonSchema }, options?: RequestOptions): Promise<unknown> {
    const result = await this.#send('helperRequest', { method: 'elicitation/create', params }, options);
    const { action, content } = result as { action: string; content?: object };
    if (action !== 'accept' || !content || !params.requestedSchema) return result;
    const validator = this.options.jsonSchemaValidator ?? (await this.#defaultValidator());
    const { valid, errorMessage } = validator.getValidator(params.requestedSchema)(content);
    if (valid) return result;
    const message = `${this.generation === 'v1' ? 'MCP error -32602: ' : ''}Elicitation response content does not match requested schema: ${errorMessage}`;
    throw this.#asSdkError({ code: -32602, message });
  }

  async #defaultValidator() {
    const ajv = await libraryOnDemand('ajv', () => this.program.emit({ needs: 'ajv' }));
    return new ajv.AjvJsonSchemaValidator();
  }

  createMessage = (params: Message['params'], options?: RequestOptions) =>
    this.#send('helperRequest', { method: 'sampling/createMessage', params }, options);
  listRoots = (params?: Message['params'], options?: RequestOptions) =>
    this.#send('helperRequest', { method: 'roots/list', params }, options);
  ping = () => this.#send('helperRequest', { method: 'ping' });
  createElicitationCompletionNotifier = (elicitationId: string, options?: RequestOptions) => () =>
    this.notification({ method: 'notifications/elicitation/complete', params: { elicitationId } }, options);
  sendLoggingMessage = (params: Message['params']) => this.log(params);
  sendResourceUpdated = (params: Message['params']) =>
    this.notification({ method: 'notifications/resources/updated', params });
  sendResourceListChanged = () => this.notification({ method: 'notifications/resources/list_changed' });
  sendToolListChanged = () => this.notification({ method: 'notifications/tools/list_changed' });
  sendPromptListChanged = () => this.notification({ method: 'notifications/prompts/list_changed' });
}
