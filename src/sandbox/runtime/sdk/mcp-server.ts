// The inside of the stand-in for `McpServer`: a register of tools, resources and prompts.
import type { ResourceTemplate } from '@modelcontextprotocol/server';
import { completerOf, isSchema, type Schema, toSchema } from './schemas';
import type { Callback, Server, StandInTransport } from './server';

type Feature = 'tools' | 'resources' | 'prompts';
type Config = Record<string, unknown>;

export interface Registration {
  name: string;
  enabled: boolean;
  callback: Callback;
  /** Title, description and the like, as given. */
  metadata: Config;
  inputSchema?: Schema;
  outputSchema?: Schema;
  template?: ResourceTemplate;
  cacheHint?: unknown;
  scopeChallenge?: (context: object) => unknown;
}

const METHODS: Record<Feature | 'completions', string[]> = {
  tools: ['tools/list', 'tools/call'],
  resources: ['resources/list', 'resources/templates/list', 'resources/read'],
  prompts: ['prompts/list', 'prompts/get'],
  completions: ['completion/complete'],
};

export class McpServer {
  readonly tools = new Map<string, Registration>();
  readonly resources = new Map<string, Registration>();
  readonly templates = new Map<string, Registration>();
  readonly prompts = new Map<string, Registration>();
  readonly #offered = new Set<string>();

  constructor(readonly server: Server) {
    for (const feature of ['tools', 'resources', 'prompts'] as const)
      if (server.capabilities[feature]) this.#offer(feature);
  }

  connect = (transport: StandInTransport) => this.server.connect(transport);
  close = () => this.server.close();
  isConnected = () => this.server.handle !== undefined;
  sendLoggingMessage = (params: Config) => this.server.log(params);
  sendToolListChanged = () => this.#changed('tools');
  sendResourceListChanged = () => this.#changed('resources');
  sendPromptListChanged = () => this.#changed('prompts');

  registerTool(name: string, { inputSchema, outputSchema, scopeChallenge, ...metadata }: Config, callback: Callback) {
    const schemas = { inputSchema: this.#schema(inputSchema), outputSchema: this.#schema(outputSchema) };
    return this.#register('tools', this.tools, 'Tool', name, { name, metadata, callback, scopeChallenge, ...schemas });
  }

  registerPrompt(name: string, { argsSchema, scopeChallenge, ...metadata }: Config, callback: Callback) {
    const inputSchema = this.#schema(argsSchema);
    if (Object.values(inputSchema?.shape ?? {}).some((field) => completerOf(field, true))) this.#offer('completions');
    return this.#register('prompts', this.prompts, 'Prompt', name, {
      name,
      metadata,
      callback,
      scopeChallenge,
      inputSchema,
    });
  }

  registerResource(name: string, address: string | ResourceTemplate, config: Config, callback: Callback) {
    const { cacheHint, scopeChallenge, ...metadata } = config;
    const entry = { name, metadata, callback, cacheHint, scopeChallenge };
    if (typeof address === 'string') return this.#register('resources', this.resources, 'Resource', address, entry);
    if (address.uriTemplate.variableNames.some((variable) => address.completeCallback(variable)))
      this.#offer('completions');
    return this.#register('resources', this.templates, 'Resource template', name, { ...entry, template: address });
  }

  #schema(given: unknown) {
    return toSchema(this.server.program, given);
  }

  #register(feature: Feature, table: Map<string, Registration>, noun: string, key: string, given: Config) {
    if (table.has(key)) throw new Error(`${noun} ${key} is already registered`);
    const keyField = table === this.resources ? 'uri' : 'name';
    const update = (changes: Config) => {
      const { [keyField]: newKey, paramsSchema, argsSchema, outputSchema, metadata, ...rest } = changes;
      if (newKey !== undefined && newKey !== key) {
        table.delete(key);
        if (typeof newKey === 'string') table.set((key = newKey), entry);
      }
      if (paramsSchema ?? argsSchema) entry.inputSchema = this.#schema(paramsSchema ?? argsSchema);
      if (outputSchema) entry.outputSchema = this.#schema(outputSchema);
      if (metadata) entry.metadata = metadata as Config;
      for (const [field, value] of Object.entries(rest)) {
        const isOwnField = ['name', 'enabled', 'callback', 'template', 'scopeChallenge'].includes(field);
        if (value !== undefined) Object.assign(isOwnField ? entry : entry.metadata, { [field]: value });
      }
      this.#changed(feature);
    };
    const entry: Registration = Object.assign(given as unknown as Registration, {
      enabled: true,
      update,
      enable: () => update({ enabled: true }),
      disable: () => update({ enabled: false }),
      remove: () => update({ [keyField]: null }),
    });
    table.set(key, entry);
    this.#offer(feature);
    this.#changed(feature);
    return entry;
  }

  #offer(feature: keyof typeof METHODS): void {
    if (this.#offered.has(feature)) return;
    const taken = METHODS[feature].find((method) => this.server.requestHandlers.has(method));
    if (taken) throw new Error(`A request handler for ${taken} already exists, which would be overridden`);
    const declared = this.server.generation === 'v2' ? this.server.capabilities[feature]?.listChanged : undefined;
    this.server.registerCapabilities({ [feature]: feature === 'completions' ? {} : { listChanged: declared ?? true } });
    for (const method of METHODS[feature]) this.server.registryMethods.add(method);
    this.#offered.add(feature);
  }

  #changed(feature: Feature): void {
    if (this.isConnected())
      this.server.notification({ method: `notifications/${feature}/list_changed` }).catch(() => {});
  }
}

/** v1 also has the deprecated forms that take their settings by position. */
export class McpServerV1 extends McpServer {
  tool(name: string, ...rest: unknown[]) {
    const description = typeof rest[0] === 'string' ? rest.shift() : undefined;
    const callback = rest.pop() as Callback;
    const isShape = rest[0] && Object.values(rest[0]).every(isSchema);
    const inputSchema = isShape ? rest.shift() : undefined;
    if (Object.values(rest[0] ?? {}).some((value) => value && typeof value === 'object')) {
      throw new Error(`Tool ${name} expected a Zod schema or ToolAnnotations, but received an unrecognized object`);
    }
    return this.registerTool(name, { description, inputSchema, annotations: rest[0] }, callback);
  }

  prompt(name: string, ...rest: unknown[]) {
    const description = typeof rest[0] === 'string' ? rest.shift() : undefined;
    const callback = rest.pop() as Callback;
    return this.registerPrompt(name, { description, argsSchema: rest[0] }, callback);
  }

  resource(name: string, address: string | ResourceTemplate, ...rest: unknown[]) {
    const callback = rest.pop() as Callback;
    return this.registerResource(name, address, (rest[0] ?? {}) as Config, callback);
  }
}
