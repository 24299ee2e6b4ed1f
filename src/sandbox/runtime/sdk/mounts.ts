// Works out how a file wants to be served, from what it did while it ran.
import { SourceError } from '../failure';
import type { Program } from '../program';
import type { Change } from '../protocol';

export type Factory = (context: object) => unknown;
export type HttpEntry = (request: Request, authInfo?: unknown) => Response | Promise<Response>;
export interface FetchHandler {
  fetch(request: Request, options?: { authInfo?: unknown; parsedBody?: unknown }): Promise<Response>;
}
export interface StdioOptions {
  legacy?: string;
  maxSubscriptions?: number;
  transport?: unknown;
}

export interface Mounts {
  /** Rust names a factory by its place here. */
  factories: Factory[];
  /** The servers made while the file was first evaluated. */
  servers: unknown[];
  /** True once the file has started. */
  settled?: boolean;
  /** It went on starting after it had been evaluated. */
  startedLate?: boolean;
  stdio?: { factory: Factory; options: StdioOptions };
  /** The server that the file connected to stdio itself. */
  connected?: unknown;
  readsStdin?: boolean;
  /** Takes the place of `process.stdin` for a Python program. */
  onLine?: (line: string) => void;
  handler?: { factory: Factory; made: FetchHandler };
  nodeHandler?: { made: unknown; entry: HttpEntry };
  listener?: HttpEntry;
  /** The file has closed that listener. */
  isClosed?: boolean;
  /** The address that the file gave to `listen()`, if it gave one. */
  listenHost?: string;
  /** Publishes a change on the bus of the handler that lives in the sandbox. */
  announce?: (change: Change) => void;
  /** Whichever of the above answers HTTP. */
  http?: HttpEntry;
  /** What makes a server for a transport that the file does not mount. */
  factory?: Factory;
}

export interface Entry {
  factory?: Factory;
  /** The file connected one server itself, which serves the legacy era only. */
  connected: boolean;
}

const STARTS_TWICE =
  'This file starts two servers on stdio, so on Node each request would be answered twice. Remove one.';

export const toSdkChange = ({ kind, uri }: Change) => (uri ? { kind, uri } : { kind });

/** Notes that the file has started serving stdio. */
export function mountStdio(program: Program, change: Pick<Mounts, 'stdio' | 'connected'>): void {
  const { stdio, connected, settled } = program.mounts;
  if (!settled && (stdio ?? connected)) throw new SourceError(STARTS_TWICE, undefined, 'badStart');
  program.mount(change);
}

/** The default export, if it is what a `fetch` runtime would serve. */
export function fetcherOf({ module: { exports } }: Program): FetchHandler | undefined {
  const exported = exports.default as Partial<FetchHandler> | undefined;
  return typeof exported === 'object' && typeof exported?.fetch === 'function' ? (exported as FetchHandler) : undefined;
}

export function findEntry(program: Program, startAgain: () => Promise<unknown>): Entry {
  const { mounts } = program;
  const fetcher = fetcherOf(program) ?? (mounts.nodeHandler ? undefined : mounts.handler?.made);
  mounts.http = mounts.listener ?? (fetcher ? (request) => fetcher.fetch(request) : mounts.nodeHandler?.entry);
  if (program.options.mustStartItself) demandOwnStart(program);

  mounts.factory =
    mounts.stdio?.factory ?? (mounts.connected ? undefined : (mounts.handler?.factory ?? namedFactory(program)));
  if (mounts.factory) return { factory: mounts.factory, connected: false };
  const single = mounts.connected ?? mounts.servers.at(-1);
  if (single && (mounts.connected || program.generation === 'v1'))
    return { factory: afresh(program, single, startAgain), connected: true };
  if (single) return { factory: () => single, connected: false };
  if (mounts.http || mounts.readsStdin) return { connected: false };
  throw new SourceError(
    program.generation
      ? 'This file makes no server. Export a createServer() function that returns one, or pass a factory to serveStdio or createMcpHandler.'
      : 'This file serves nothing. Import an SDK and export createServer(), or read lines from process.stdin.',
  );
}

function demandOwnStart(program: Program): void {
  const { mounts, options } = program;
  const notStarted = (rest: string) =>
    new SourceError(`Nothing in this file starts serving ${rest}`, undefined, 'badStart');
  if (options.transport === 'http' && !mounts.listener && !fetcherOf(program)) {
    throw notStarted('HTTP. Here that is your job: call listen(), or export default { fetch }.');
  }
  if (
    options.transport === 'stdio' &&
    !(mounts.stdio ?? mounts.connected ?? (!program.generation && mounts.readsStdin))
  ) {
    throw notStarted('stdio, so no host could use it. Here starting it is your job.');
  }
}

/** A file with no SDK has no factory, whatever its functions are called. */
export function namedFactory(program: Program): Factory | undefined {
  const { exports, variables } = program.module;
  const builder = Object.entries(exports).find(([name]) => /^(build|make|get|create)\w*Server$/.test(name))?.[1];
  const candidates = [exports.createServer, variables.createServer, exports.default, exports, builder];
  const isFactory = (candidate: unknown) => typeof candidate === 'function' && !program.isNodesCreateServer(candidate);
  return program.generation && (candidates.find(isFactory) as Factory | undefined);
}

/** Such a server can hold one connection, so each further one gets the file evaluated afresh, one at a time. */
function afresh({ mounts }: Program, first: unknown, startAgain: () => Promise<unknown>): Factory {
  let latest: Promise<unknown> | undefined;
  const next = async () => {
    Object.assign(mounts, { servers: [], connected: undefined, settled: false });
    await startAgain();
    return mounts.connected ?? mounts.servers.at(-1);
  };
  return () => (latest = latest ? latest.then(next, next) : Promise.resolve(first));
}
