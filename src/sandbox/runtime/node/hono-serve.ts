// Stands in for `serve` of @hono/node-server. The real one replaces `Request` and `Response`, which all programs here share.
import { EventEmitter } from 'events';
import type { Program } from '../program';
import { listenInMemory, LOOPBACK } from './listening';

interface Options {
  fetch(request: Request, bindings: object): Response | Promise<Response>;
  port?: number;
  hostname?: string;
}

type Server = EventEmitter & { listen(...args: unknown[]): Server; address(): object | null };

export function honoNodeServer(program: Program) {
  return {
    serve({ fetch, port, hostname }: Options, onListening?: (address: object | null) => void) {
      const entry = (request: Request) => fetch(request, { incoming: { socket: LOOPBACK } });
      const server = listenInMemory(program, new EventEmitter(), entry) as Server;
      return server.listen(port, hostname, () => onListening?.(server.address()));
    },
  };
}
