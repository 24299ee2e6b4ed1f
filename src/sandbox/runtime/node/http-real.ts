// Node's own `node:http`, for the author's machine. Its servers get their connections in memory.
import type * as Http from 'node:http';
import type * as Stream from 'node:stream';
import { markedExchange, markExchange } from '../exchanges';
import type { Machine } from '../machine';
import type { Program } from '../program';
import type { HttpEntry } from '../sdk/mounts';
import { BODILESS, type HttpModule, listenInMemory, LOOPBACK } from './listening';

/** These describe one hop, and the next has its own. */
const HOP_HEADERS = ['connection', 'keep-alive', 'transfer-encoding'];

export function realHttpModule(program: Program, machine: Machine): HttpModule {
  const http = machine.require('node:http') as typeof Http;
  const { duplexPair, Readable } = machine.require('node:stream') as typeof Stream;

  function connectTo(server: Http.Server, request: Request) {
    const [ours, theirs] = duplexPair();
    markExchange(theirs, markedExchange(request));
    const chain = () => theirs;
    Object.assign(theirs, LOOPBACK, { setTimeout: chain, setNoDelay: chain, setKeepAlive: chain });
    ours.on('close', () => theirs.destroy());
    theirs.on('close', () => ours.push(null));
    server.emit('connection', theirs);
    return ours;
  }

  const entryOf =
    (server: Http.Server): HttpEntry =>
    async (request) => {
      const { pathname, search } = new URL(request.url);
      const body = new Uint8Array(await request.arrayBuffer());
      const { method, signal } = request;
      const options = { method, signal, path: pathname + search, headers: Object.fromEntries(request.headers) };
      const response = await new Promise<Http.IncomingMessage>((resolve, reject) => {
        http
          .request({ ...options, createConnection: () => connectTo(server, request) }, resolve)
          .on('error', reject)
          .end(body);
      });
      const status = response.statusCode ?? 500;
      const headers = Object.entries(response.headersDistinct)
        .filter(([name]) => !HOP_HEADERS.includes(name))
        .flatMap(([name, values = []]) => values.map((value): [string, string] => [name, value]));
      const chunks = BODILESS.includes(status) ? (response.resume(), null) : Readable.toWeb(response);
      return new Response(chunks as ReadableStream | null, { status, headers });
    };

  class Server extends http.Server {
    constructor(...args: []) {
      super(...args);
      listenInMemory(program, this, entryOf(this));
    }
  }
  return {
    module: { ...http, Server, createServer: (...args: []) => new Server(...args) },
    asFetch: (listener) => entryOf(http.createServer(listener as Http.RequestListener)),
  };
}
