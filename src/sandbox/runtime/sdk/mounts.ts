// Works out how a file wants to be served, from what it did while it ran.
import { SourceError } from '../failure';
import type { Program } from '../program';

export type Factory = (context: object) => unknown;
export type HttpEntry = (request: Request, authInfo?: unknown) => Response | Promise<Response>;
export interface FetchHandler {
  fetch(request: Request, options?: { authInfo?: unknown; parsedBody?: unknown }): Promise<Response>;
}

export interface Mounts {
  /** Rust names a factory by its place here. */
  factories: Factory[];
  /** The servers made while the file was first evaluated. */
  servers: unknown[];
  /** True once the file has been evaluated. */
  settled?: boolean;
  stdio?: { factory: Factory; legacy?: string };
  connected?: unknown;
  handler?: { factory: Factory; entry: HttpEntry };
  nodeHandler?: HttpEntry;
  listener?: HttpEntry;
  /** Publishes a change on the bus of the handler that lives in the sandbox. */
  announce?: (change: unknown) => void;
  /** Whichever of the above answers HTTP. */
  http?: HttpEntry;
}

export interface Entry {
  factory?: Factory;
  /** The file connected one server itself, which serves the legacy era only. */
  connected: boolean;
}

export function findEntry(program: Program, evaluateAgain: () => Promise<unknown>): Entry {
  const { mounts, exports } = program;
  const exported = exports.default as Partial<FetchHandler> | Factory | undefined;
  const fetcher =
    typeof exported === 'object' && typeof exported?.fetch === 'function' ? (exported as FetchHandler) : undefined;
  mounts.http =
    mounts.listener ??
    (fetcher && ((request) => fetcher.fetch(request))) ??
    mounts.nodeHandler ??
    mounts.handler?.entry;

  if (program.options.standalone) {
    if (program.options.transport === 'http' && !mounts.listener && !fetcher)
      throw new SourceError(
        'Nothing in this file starts serving HTTP. Here that is your job: call listen(), or export default { fetch }.',
      );
    if (
      program.options.transport === 'stdio' &&
      !mounts.stdio &&
      !mounts.connected &&
      program.stdin.listenerCount('data') === 0
    )
      throw new SourceError(
        'Nothing in this file starts serving stdio, so under Node it would end at once. Here starting it is your job.',
      );
  }
  const builder = Object.entries(exports).find(([name]) => /^(build|make|get|create)\w*Server$/.test(name))?.[1];
  const named = [exports.createServer, exported, builder].find((candidate) => typeof candidate === 'function') as
    Factory | undefined;
  const single = mounts.connected ?? mounts.servers.at(-1);
  const factory = mounts.stdio?.factory ?? (mounts.connected ? undefined : (mounts.handler?.factory ?? named));
  if (factory) return { factory, connected: false };
  if (single && (mounts.connected || program.generation === 'v1')) {
    // Such a server can hold one connection, so each further one gets the file evaluated afresh.
    let used = false;
    const fresh = async () => {
      if (!used) return ((used = true), single);
      Object.assign(mounts, { servers: [], connected: undefined, settled: false });
      await evaluateAgain();
      return mounts.connected ?? mounts.servers.at(-1);
    };
    return { factory: fresh, connected: true };
  }
  if (single) return { factory: () => single, connected: false };
  if (mounts.http || program.stdin.listenerCount('data') > 0) return { connected: false };
  throw new SourceError(
    program.generation
      ? 'This file makes no server. Export a createServer() function that returns one, or pass a factory to serveStdio or createMcpHandler.'
      : 'This file serves nothing. Import an SDK and export createServer(), or read lines from process.stdin.',
  );
}
