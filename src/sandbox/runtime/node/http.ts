// The server half of `node:http` for the page, on the port of Node's streams.
import { EventEmitter } from 'events';
import { markedExchange, markExchange } from '../exchanges';
import type { Program } from '../program';
import type { HttpEntry } from '../sdk/mounts';
import { Buffer } from './buffer';
import { withLimits } from './limits';
import { BODILESS, type HttpModule, type Listener, listenInMemory, LOOPBACK } from './listening';
import { stream } from './stream';

/** The bundler reads these from the real Node. */
declare const HTTP_CONSTANTS: { METHODS: string[]; STATUS_CODES: Record<number, string> };

type HeaderValue = string | number | string[];

const nothing = () => {};
const alreadySent = (verb: string) =>
  Object.assign(new Error(`Cannot ${verb} headers after they are sent to the client`), {
    code: 'ERR_HTTP_HEADERS_SENT',
  });

class IncomingMessage extends stream.Readable {
  readonly httpVersion = '1.1';
  readonly socket = Object.assign(new EventEmitter(), LOOPBACK, {
    setTimeout: nothing,
    setNoDelay: nothing,
    setKeepAlive: nothing,
  });
  method: string;
  url: string;
  headers: Record<string, string>;
  rawHeaders: string[];
  complete = false;

  constructor(request: Request) {
    super({ read: nothing });
    const { pathname, search } = new URL(request.url);
    markExchange(this, markedExchange(request));
    this.method = request.method;
    this.url = pathname + search;
    this.headers = Object.fromEntries(request.headers);
    this.rawHeaders = [...request.headers].flat();
    void request.arrayBuffer().then((bytes) => {
      if (bytes.byteLength > 0) this.push(Buffer.from(bytes));
      this.complete = true;
      this.push(null);
    });
  }
}

class ServerResponse extends stream.Writable {
  statusCode = 200;
  statusMessage?: string;
  headersSent = false;
  readonly socket: IncomingMessage['socket'];
  readonly #headers = new Map<string, HeaderValue>();
  readonly #respond: (response: Response) => void;
  #sink?: ReadableStreamDefaultController<Uint8Array>;

  constructor(
    readonly req: IncomingMessage,
    respond: (response: Response) => void,
  ) {
    super();
    this.socket = req.socket;
    this.#respond = respond;
  }

  setHeader(name: string, value: HeaderValue) {
    if (this.headersSent) throw alreadySent('set');
    this.#headers.set(name.toLowerCase(), value);
    return this;
  }

  setHeaders(headers: Iterable<[string, HeaderValue]>) {
    for (const [name, value] of headers) this.setHeader(name, value);
    return this;
  }

  appendHeader = (name: string, value: string) =>
    this.setHeader(name, [this.getHeader(name) ?? [], value].flat().map(String));
  getHeader = (name: string) => this.#headers.get(name.toLowerCase());
  getHeaders = () => Object.fromEntries(this.#headers);
  getHeaderNames = () => [...this.#headers.keys()];
  hasHeader = (name: string) => this.#headers.has(name.toLowerCase());
  removeHeader = (name: string) => void this.#headers.delete(name.toLowerCase());
  setTimeout = () => this;

  writeHead(status: number, ...rest: unknown[]) {
    if (this.headersSent) throw alreadySent('write');
    this.statusCode = status;
    this.setHeaders(Object.entries(rest.find((argument) => typeof argument === 'object') ?? {}));
    this.flushHeaders();
    return this;
  }

  flushHeaders() {
    if (this.headersSent) return;
    this.headersSent = true;
    const body = new ReadableStream<Uint8Array>({
      start: (controller) => void (this.#sink = controller),
      cancel: () => void (this.#sink = undefined),
    });
    const headers = [...this.#headers].flatMap(([name, value]) =>
      [value].flat().map((one): [string, string] => [name, String(one)]),
    );
    this.#respond(new Response(BODILESS.includes(this.statusCode) ? null : body, { status: this.statusCode, headers }));
  }

  override end(...args: unknown[]) {
    this.flushHeaders();
    return this.writableEnded ? this : super.end(...(args as []));
  }

  override _write(chunk: Uint8Array, _encoding: string, done: () => void) {
    this.flushHeaders();
    this.#sink?.enqueue(chunk);
    done();
  }

  override _destroy(_error: Error | null, done: () => void) {
    this.#sink?.close();
    this.#sink = undefined;
    done();
  }
}

function asFetch(listener: Listener): HttpEntry {
  return (request) =>
    new Promise((resolve, reject) => {
      const res = new ServerResponse(new IncomingMessage(request), resolve);
      request.signal.addEventListener('abort', () => res.destroy());
      Promise.resolve(listener(res.req as never, res as never)).catch(reject);
    });
}

export function httpModule(program: Program): HttpModule {
  class Server extends EventEmitter {
    constructor(...args: unknown[]) {
      super();
      for (const listener of args) if (typeof listener === 'function') this.on('request', listener as () => void);
      // An error that a listener lets escape ends the process, as it does on Node.
      const dispatch: Listener = (req, res) =>
        this.listeners('request').forEach((on) => program.guard(() => on(req, res)));
      listenInMemory(program, this, asFetch(dispatch));
    }

    setTimeout = () => this;
    closeIdleConnections = nothing;
    unref = () => this;
  }
  const createServer = (...args: unknown[]) => new Server(...args);
  return {
    module: withLimits('http', { ...HTTP_CONSTANTS, createServer, IncomingMessage, Server, ServerResponse }),
    asFetch,
  };
}
