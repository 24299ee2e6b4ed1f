// A Python program's HTTP: the requests that it serves, and those that it sends to parties.
import type { Program } from '../program';

type HeaderList = [string, string][];

export interface Reply {
  id: number;
  status: number;
  headers: HeaderList;
  body: string;
  failure: string | null;
}

export type HttpEvent =
  | { request: { id: number; method: string; path: string; headers: HeaderList; body: string } }
  | { hangUp: number }
  | { response: Reply };

interface OpenResponse {
  /** Absent once the head has gone out. */
  begin?(head: ResponseInit): void;
  sink?: ReadableStreamDefaultController<Uint8Array>;
}

const BODILESS = [204, 205, 304];

/** Bytes cross as one character each. */
const asBytes = (text: string) => Uint8Array.from(text, (character) => character.charCodeAt(0));
const asText = (bytes: ArrayBuffer) => new TextDecoder('utf-16le').decode(new Uint16Array(new Uint8Array(bytes)));

export class PythonHttp {
  readonly #responses = new Map<number, OpenResponse>();
  readonly #fetches = new Map<number, AbortController>();
  #lastRequest = 0;

  constructor(
    readonly fetch: (request: Request) => Promise<Response>,
    readonly deliver: (event: HttpEvent) => void,
  ) {}

  serve: NonNullable<Program['mounts']['http']> = async (request) => {
    const id = ++this.#lastRequest;
    const { pathname, search } = new URL(request.url);
    const { promise, resolve } = Promise.withResolvers<Response>();
    const open: OpenResponse = {
      begin(head) {
        open.begin = undefined;
        resolve(new Response(BODILESS.includes(head.status ?? 0) ? null : body, head));
      },
    };
    const hangUp = () => void (this.#responses.delete(id) && this.deliver({ hangUp: id }));
    const body = new ReadableStream<Uint8Array>({ start: (sink) => void (open.sink = sink), cancel: hangUp });
    this.#responses.set(id, open);
    const { method, headers, signal } = request;
    this.deliver({
      request: { id, method, path: pathname + search, headers: [...headers], body: await request.text() },
    });
    if (signal.aborted) hangUp();
    signal.addEventListener('abort', hangUp);
    return promise;
  };

  /** By the kind of message that Python sends. */
  readonly answers = {
    head: ({ id, ...head }: { id: number; status: number; headers: HeaderList }) =>
      this.#responses.get(id)?.begin?.(head),
    body: ({ id, bytes, isLast }: { id: number; bytes: string; isLast: boolean }) => {
      const open = this.#responses.get(id);
      if (bytes) open?.sink?.enqueue(asBytes(bytes));
      if (!isLast) return;
      this.#responses.delete(id);
      open?.begin?.({ status: 500 });
      open?.sink?.close();
    },
    fetch: (request: { id: number; method: string; url: string; headers: HeaderList; body: string }) => {
      const abort = new AbortController();
      this.#fetches.set(request.id, abort);
      void this.#send(request, abort.signal).then(
        (response) => this.#fetches.delete(request.id) && this.deliver({ response }),
      );
    },
    endFetch: (id: number) => {
      this.#fetches.get(id)?.abort();
      this.#fetches.delete(id);
    },
  };

  /** httpx2 follows redirects itself, if it has been told to. */
  async #send(
    { id, method, url, headers, body }: Parameters<typeof this.answers.fetch>[0],
    signal: AbortSignal,
  ): Promise<Reply> {
    try {
      const bytes = body ? asBytes(body) : undefined;
      const response = await this.fetch(new Request(url, { method, headers, body: bytes, signal, redirect: 'manual' }));
      return {
        id,
        status: response.status,
        headers: [...response.headers],
        body: asText(await response.arrayBuffer()),
        failure: null,
      };
    } catch (thrown) {
      return { id, status: 0, headers: [], body: '', failure: (thrown as Error).message };
    }
  }
}
