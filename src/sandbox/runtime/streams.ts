// HTTP exchanges that cross between the sandbox and Rust, in either direction.
import type * as AsyncHooks from 'node:async_hooks';
import { explain } from './failure';
import { disposers, type Failure, post } from './port';
import { type Program, programOf } from './program';
import { type RequestHead, toRequest } from './requests';

/** Follows a request through the learner's mounting, so that later checks join the right trace. */
export const EXCHANGE_HEADER = 'x-workbook-exchange';

export interface Part {
  stream: number;
  head?: { status: number; headers: [string, string][] };
  chunk?: string;
  error?: Failure;
}

export interface HttpOrigin {
  request: Request;
  authInfo?: unknown;
  /** Runs a function with the `AsyncLocalStorage` stores that the mounting had. */
  inContext?: <Result>(run: () => Result) => Result;
}

let lastStream = 0;
const receivers = new Map<number, (part: Part) => void>();

/** The request and `authInfo` behind each open stream, kept as the objects that the learner made. */
export const origins = new Map<number, HttpOrigin>();

export function receivePart(part: Part): void {
  receivers.get(part.stream)?.(part);
}

/** Hands a request to Rust: to the engine, or to the server that a client program talks to. */
export async function fetchThroughRust(
  program: Program,
  target: object,
  request: Request,
  { authInfo, parsedBody }: { authInfo?: unknown; parsedBody?: unknown } = {},
  /** Called if the response is an event stream. What it returns is called when that ends. */
  whileStreaming?: (stream: number) => () => void,
): Promise<Response> {
  const hooks = program.machine?.require('node:async_hooks') as typeof AsyncHooks | undefined;
  const inContext = hooks?.AsyncLocalStorage.snapshot();
  const body = parsedBody === undefined ? await request.text() : JSON.stringify(parsedBody);
  const stream = ++lastStream;
  const { pathname, search } = new URL(request.url);
  const headers = [...request.headers].filter(([name]) => name !== EXCHANGE_HEADER);
  let onEnd: (() => void) | undefined;
  const forget = () => {
    if (origins.delete(stream) && onEnd && !program.ended) program.guard(onEnd);
    receivers.delete(stream);
    return program.cleanups.delete(forget);
  };
  const hangUp = () => void (forget() && program.emit('hangup', { stream }));
  origins.set(stream, { request, authInfo, inContext });
  program.cleanups.add(forget);

  return new Promise((resolve, reject) => {
    let sink: ReadableStreamDefaultController<Uint8Array>;
    const chunks = new ReadableStream<Uint8Array>({ start: (controller) => void (sink = controller), cancel: hangUp });
    receivers.set(stream, ({ head, chunk, error }) => {
      if (head?.headers.some(([, value]) => value === 'text/event-stream')) {
        program.guard(() => (onEnd = whileStreaming?.(stream)));
      }
      if (head) return resolve(new Response([204, 205, 304].includes(head.status) ? null : chunks, head));
      if (chunk !== undefined) return sink.enqueue(new TextEncoder().encode(chunk));
      forget();
      sink.close();
      reject(new TypeError(error?.message ?? 'fetch failed'));
    });
    request.signal.addEventListener('abort', () => {
      hangUp();
      sink.error(request.signal.reason);
      reject(request.signal.reason);
    });
    program.emit('fetch', {
      stream,
      target,
      exchange: Number(request.headers.get(EXCHANGE_HEADER)),
      request: { method: request.method, path: pathname + search, headers, body },
      parsed: parsedBody !== undefined,
      authInfo,
    });
  });
}

/** Lets the program's own HTTP entry answer a request, and streams its response back. */
export function serveHttp(message: Parameters<typeof respond>[0]): Promise<void> {
  const { responses } = programOf(message.program);
  const responding = respond(message).finally(() => responses.delete(responding));
  responses.add(responding);
  return responding;
}

async function respond(message: {
  id: number;
  program: number;
  request: RequestHead & { body: string };
  authInfo?: unknown;
}): Promise<void> {
  const { id, request, authInfo } = message;
  const program = programOf(message.program);
  const abort = new AbortController();
  disposers.set(id, () => abort.abort());
  const head: RequestHead = { ...request, headers: [...request.headers, [EXCHANGE_HEADER, String(id)]] };
  let response: Response | undefined;
  try {
    response = await program.mounts.http?.(toRequest(head, request.body, abort.signal), authInfo ?? undefined);
  } catch (thrown) {
    if (!abort.signal.aborted) program.emit('problem', explain(thrown));
  }
  if (!(response instanceof Response)) response = new Response(null, { status: 500 });
  post(id, { event: 'head', status: response.status, headers: [...response.headers] });

  const reader = response.body?.getReader();
  const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
  abort.signal.addEventListener('abort', () => void reader?.cancel().catch(() => {}));
  for (let next = await reader?.read(); next && !next.done; next = await reader?.read()) {
    program.spend();
    try {
      const text = decoder.decode(next.value, { stream: true });
      if (text) post(id, { event: 'chunk', text });
    } catch {
      program.warn('a response must be UTF-8 text, so one that is binary or compressed is cut off');
      return abort.abort();
    }
  }
}
