// Follows a request through the file's own mounting, so that the checks made on it join the right trace.
// It goes by the identity of objects, so the file sees nothing that it would not see on Node.

/**
 * The handle of the `ServeHttp` that each request, list of headers or socket belongs to.
 * Libraries have their own copy of this file, so the map is found by a shared symbol.
 */
const MARKS = Symbol.for('mcp-workbook.exchanges');
const exchanges = ((globalThis as { [MARKS]?: WeakMap<object, number> })[MARKS] ??= new WeakMap());

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;

/** For a web `Request` or Node's `IncomingMessage`. */
export function markedExchange(request: unknown): number | undefined {
  if (!isObject(request)) return undefined;
  const { headers, socket } = request as { headers?: unknown; socket?: unknown };
  return [request, headers, socket]
    .filter(isObject)
    .map((part) => exchanges.get(part))
    .find(Boolean);
}

export function markExchange<Marked extends object>(marked: Marked, exchange: number | undefined): Marked {
  if (exchange !== undefined) exchanges.set(marked, exchange);
  return marked;
}
