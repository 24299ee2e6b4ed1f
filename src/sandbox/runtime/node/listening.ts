// What `listen()` does to an HTTP server here: it opens no port, and gives the workbook a way in.
import type { EventEmitter } from 'events';
import type { Program } from '../program';
import type { HttpEntry } from '../sdk/mounts';

export type Listener = (req: never, res: never, parsedBody?: unknown) => unknown;

/** A `node:http` for one program. */
export interface HttpModule {
  module: object;
  /** Lets a `(req, res)` listener answer web requests. */
  asFetch(listener: Listener): HttpEntry;
}

export const BODILESS = [204, 205, 304];
export const LOOPBACK = { remoteAddress: '127.0.0.1', remotePort: 50_000, localAddress: '127.0.0.1' };

export function listenInMemory<Server extends EventEmitter>(
  program: Program,
  server: Server,
  entry: HttpEntry,
): Server {
  let address: object | null = null;
  let dropConnections: (() => void) | undefined;
  const later = (event: string, args: unknown[], after: Promise<unknown> = Promise.resolve()) => {
    for (const callback of args) if (typeof callback === 'function') server.once(event, callback as () => void);
    void after.then(() => program.guard(() => server.emit(event)));
    return server;
  };
  return Object.assign(server, {
    address: () => address,
    listen(...args: unknown[]) {
      const [first, second] = args;
      const { port, host } =
        typeof first === 'object' ? (first as { port?: unknown; host?: unknown }) : { port: first, host: second };
      address = { address: '127.0.0.1', family: 'IPv4', port: Number(port) || 3000 };
      if (program.mounts.listener && !program.mounts.isClosed)
        program.warn('only the first server that listens gets requests');
      else program.mount({ listener: entry, isClosed: false, listenHost: typeof host === 'string' ? host : undefined });
      if (program.machine) program.warn(`listen(${String(port)}) opens no port of its own`);
      return later('listening', args);
    },
    close(...args: unknown[]) {
      address = null;
      if (program.mounts.listener === entry) program.mounts.isClosed = true;
      const dropped = new Promise<void>((resolve) => (dropConnections = resolve));
      return later('close', args, Promise.race([Promise.allSettled(program.responses), dropped]));
    },
    closeAllConnections: () => dropConnections?.(),
  });
}
