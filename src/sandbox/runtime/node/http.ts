// Enough of node:http for a listener to answer web requests.
import { Buffer } from 'buffer';
import { EventEmitter } from 'events';
import type { Program } from '../program';

export type Listener = (req: IncomingMessage, res: ServerResponse, parsedBody?: unknown) => unknown;

export class IncomingMessage extends EventEmitter {
  readonly method: string;
  readonly url: string;
  readonly headers: Record<string, string>;
  readonly #body: Promise<Uint8Array>;
  auth?: unknown;

  constructor(request: Request) {
    super();
    const { pathname, search } = new URL(request.url);
    this.method = request.method;
    this.url = pathname + search;
    this.headers = Object.fromEntries(request.headers);
    this.#body = request.arrayBuffer().then((bytes) => Buffer.from(bytes));
    // Like Node's, the stream starts to flow when someone listens.
    const flow = (event: string | symbol) => {
      if (event !== 'data') return;
      this.off('newListener', flow);
      void this.#body.then((chunk) => (chunk.length > 0 && this.emit('data', chunk), this.emit('end')));
    };
    this.on('newListener', flow);
  }

  setEncoding() {
    return this;
  }

  async *[Symbol.asyncIterator]() {
    yield await this.#body;
  }
}

export class ServerResponse extends EventEmitter {
  statusCode = 200;
  headersSent = false;
  writableEnded = false;
  readonly #headers = new Headers();
  #sink?: ReadableStreamDefaultController<Uint8Array>;

  constructor(readonly respond: (response: Response) => void) {
    super();
  }

  setHeader(name: string, value: unknown) {
    this.#headers.set(name, String(value));
    return this;
  }

  writeHead(status: number, ...rest: unknown[]) {
    if (this.headersSent) throw new Error('Cannot write headers after they are sent to the client');
    this.statusCode = status;
    const headers = rest.find((argument) => typeof argument === 'object');
    for (const [name, value] of Object.entries(headers ?? {})) this.setHeader(name, value);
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
    const bodiless = [204, 205, 304].includes(this.statusCode);
    this.respond(new Response(bodiless ? null : body, { status: this.statusCode, headers: this.#headers }));
  }

  write(chunk: string | Uint8Array) {
    this.flushHeaders();
    this.#sink?.enqueue(typeof chunk === 'string' ? new TextEncoder().encode(chunk) : chunk);
    return true;
  }

  end(chunk?: string | Uint8Array) {
    if (this.writableEnded) return this;
    if (chunk) this.write(chunk);
    this.flushHeaders();
    this.writableEnded = true;
    this.#sink?.close();
    this.#sink = undefined;
    this.emit('finish');
    this.emit('close');
    return this;
  }
}

export function asFetch(listener: Listener): (request: Request) => Promise<Response> {
  return (request) =>
    new Promise((resolve, reject) => {
      const res = new ServerResponse(resolve);
      request.signal.addEventListener('abort', () => res.writableEnded || res.emit('close'));
      Promise.resolve(listener(new IncomingMessage(request), res)).catch(reject);
    });
}

export function httpModule(program: Program) {
  function createServer(listener?: Listener) {
    const server = Object.assign(new EventEmitter(), {
      listen(...args: unknown[]) {
        program.mounts.listener = asFetch((req, res) =>
          Promise.all(server.listeners('request').map((on) => on(req, res))),
        );
        for (const ready of args) if (typeof ready === 'function') queueMicrotask(() => program.guard(() => ready()));
        return server;
      },
      address: () => ({ address: '127.0.0.1', port: 3000 }),
      close() {},
    });
    return listener ? server.on('request', listener) : server;
  }
  return { createServer };
}
