// Requests that a program hands to Rust: to the engine, to a party, or to the server that a client talks to.
import type * as AsyncHooks from 'node:async_hooks';
import type { Program } from './program';
import type { Caller, Destination, FeedFetch, FetchProgress } from './protocol';

/** The objects behind a fetch, as the learner made them. A handler gets these very ones. */
export interface FetchOrigin {
  request: Request;
  authInfo?: unknown;
  /** Runs a function with the `AsyncLocalStorage` stores that the mounting had. */
  inContext?: <Result>(run: () => Result) => Result;
}

let lastFetch = 0;
const receivers = new Map<number, (progress: FetchProgress) => void>();

/** By the number of each open fetch. */
export const origins = new Map<number, FetchOrigin>();

export function feedFetch({ number, progress }: FeedFetch): void {
  receivers.get(number)?.(progress);
}

function callerOf(authInfo: unknown): Caller | undefined {
  if (!authInfo) return undefined;
  const { resource, resourceMetadataUrl } = authInfo as Record<string, unknown>;
  return { resource: resource?.toString(), resourceMetadataUrl: resourceMetadataUrl?.toString() };
}

const CLOSED_BEFORE_REPLY = 499;
const MAX_REDIRECTS = 20;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** The global `fetch`. */
export async function fetchFromParty(program: Program, first: Request): Promise<Response> {
  program.waits.set(first, 'once');
  const body = await first
    .clone()
    .text()
    .finally(() => program.waits.delete(first));
  let request = first;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const { url, signal, redirect } = request;
    const response = await fetchThroughRust(program, { network: new URL(url).host }, request);
    const location = REDIRECTS.has(response.status) && redirect !== 'manual' && response.headers.get('location');
    if (!location) return Object.defineProperties(response, { url: { value: url }, redirected: { value: hops > 0 } });
    if (redirect === 'error') break;
    const next = new URL(location, url);
    const headers = new Headers(request.headers);
    if (next.origin !== new URL(url).origin) headers.delete('authorization');
    const becomesGet = response.status === 303 || (response.status < 303 && request.method === 'POST');
    const method = becomesGet ? 'GET' : request.method;
    request = new Request(next, { method, headers, signal, body: method === 'GET' ? null : body || null });
  }
  throw new TypeError('fetch failed', { cause: new Error('unexpected redirect') });
}

interface Extras {
  authInfo?: unknown;
  parsedBody?: unknown;
  /** What a handler calls when it is closed. The fetch is among that while it is open. */
  onClose?: Set<() => void>;
}

export async function fetchThroughRust(
  program: Program,
  destination: Destination,
  request: Request,
  { authInfo, parsedBody, onClose }: Extras = {},
  /** Called if the response is an event stream. What it returns is called when that ends. */
  whileStreaming?: (fetch: number) => () => void,
): Promise<Response> {
  const hooks = program.machine?.require('node:async_hooks') as typeof AsyncHooks | undefined;
  const inContext = hooks?.AsyncLocalStorage.snapshot();
  const exchange = program.exchangeOf(request);
  const body = parsedBody === undefined ? await request.text() : JSON.stringify(parsedBody);
  const isToParty = 'network' in destination;
  if (isToParty) request.signal.throwIfAborted();
  const number = ++lastFetch;
  const { pathname, search } = new URL(request.url);
  let onEnd: (() => void) | undefined;
  let cutOff = () => {};
  /** Says whether the fetch was still open. */
  const forget = () => {
    if (origins.delete(number) && onEnd && !program.ended) program.guard(onEnd);
    receivers.delete(number);
    onClose?.delete(cutOff);
    program.waits.delete(request);
    return program.cleanups.delete(forget);
  };
  const hangUp = () => {
    if (forget()) program.emit({ hangUp: number });
  };
  origins.set(number, { request, authInfo, inContext });
  program.cleanups.add(forget);
  if (isToParty) program.waits.set(request, 'once');

  return new Promise((resolve, reject) => {
    let sink: ReadableStreamDefaultController<Uint8Array>;
    const chunks = new ReadableStream<Uint8Array>({ start: (controller) => void (sink = controller), cancel: hangUp });
    cutOff = () => {
      hangUp();
      sink.close();
      resolve(new Response(null, { status: CLOSED_BEFORE_REPLY }));
    };
    onClose?.add(cutOff);
    receivers.set(number, (progress) => {
      if (progress === 'ended' || 'failed' in progress) {
        forget();
        sink.close();
        // This does nothing once the head has come.
        return reject(new TypeError(progress === 'ended' ? 'fetch failed' : progress.failed));
      }
      if ('chunk' in progress.part) return sink.enqueue(new TextEncoder().encode(progress.part.chunk));
      const { head } = progress.part;
      if (head.headers.some(([, value]) => value === 'text/event-stream')) {
        program.guard(() => (onEnd = whileStreaming?.(number)));
      }
      resolve(new Response([204, 205, 304].includes(head.status) ? null : chunks, head));
    });
    request.signal.addEventListener('abort', () => {
      hangUp();
      sink.error(request.signal.reason);
      reject(request.signal.reason);
    });
    program.emit({
      fetch: {
        number,
        destination,
        exchange,
        request: { method: request.method, path: pathname + search, headers: [...request.headers], body },
        isParsed: parsedBody !== undefined,
        caller: callerOf(authInfo),
      },
    });
  });
}
