// A browser strips Host and Origin from any Request that a script builds, and Set-Cookie from any Response.
// Firefox gives a Request no `body`. A server needs them all, so the sandbox's classes keep them.
import { markedExchange, markExchange } from './exchanges';
import type { HttpRequest } from './protocol';

/** All that was given, and what the browser added, in a list that takes any name. */
function allHeaders(given: HeadersInit | undefined, fromBrowser: Headers): Headers {
  const headers = new Headers(given);
  for (const [name, value] of fromBrowser) if (!headers.has(name)) headers.set(name, value);
  return headers;
}

const PlatformRequest = Request;

class ServerRequest extends PlatformRequest {
  constructor(input: RequestInfo | URL, init?: RequestInit) {
    super(input, init);
    const given = init?.headers ?? (input instanceof PlatformRequest ? input.headers : undefined);
    const exchange = markedExchange(input) ?? markedExchange(init);
    Object.defineProperty(this, 'headers', { value: markExchange(allHeaders(given, this.headers), exchange) });
    if (this.body === undefined) {
      const body = () => (init?.body ? new Response(init.body).body : null);
      Object.defineProperty(this, 'body', { get: body });
      Object.defineProperty(this, 'clone', { value: () => new ServerRequest(input, init) });
    }
  }

  override clone(): Request {
    const headers = markExchange(new Headers(this.headers), markedExchange(this));
    return Object.defineProperty(super.clone(), 'headers', { value: headers });
  }
}

const PlatformResponse = Response;

function withAllHeaders(response: Response, given?: HeadersInit): Response {
  const headers = allHeaders(given, response.headers);
  return Object.defineProperties(response, {
    headers: { value: headers },
    clone: { value: () => withAllHeaders(PlatformResponse.prototype.clone.call(response), headers) },
  });
}

globalThis.Request = ServerRequest;
if (!new Response(null, { headers: { 'Set-Cookie': 'a=1' } }).headers.has('Set-Cookie')) {
  const json = (data: unknown, init?: ResponseInit) => withAllHeaders(PlatformResponse.json(data, init), init?.headers);
  globalThis.Response = new Proxy(PlatformResponse, {
    construct: (target, args, subclass) => withAllHeaders(Reflect.construct(target, args, subclass), args[1]?.headers),
    get: (target, key) => (key === 'json' ? json : Reflect.get(target, key)),
  });
}

// WebKit cannot yet read a stream with `for await`, which is how a server on Node reads a body.
const streams: Partial<AsyncIterable<unknown>> = ReadableStream.prototype;
streams[Symbol.asyncIterator] ??= async function* (this: ReadableStream) {
  const reader = this.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    await reader.cancel().catch(() => {});
    reader.releaseLock();
  }
};

export function toRequest({ method, path, headers, body }: HttpRequest, signal?: AbortSignal): Request {
  const host = headers.find(([name]) => name.toLowerCase() === 'host')?.[1];
  const url = `http://${host && URL.canParse(`http://${host}`) ? host : 'localhost'}${path}`;
  // Bytes, because a string body would bring a Content-Type that the client never sent.
  const bytes = body && method !== 'GET' && method !== 'HEAD' ? new TextEncoder().encode(body) : undefined;
  const latin1 = headers.map(([name, value]): [string, string] => [name, value.replace(/[^\0-\xff]/g, '?')]);
  return new Request(url, { method, headers: latin1, body: bytes, signal });
}
