// The SDK validates a result as the handler returned it, where a URL or a Date is not yet a string.

/** `protocol/json.rs` knows `[MARK, name]` as a value of that JavaScript type. */
const MARK = '\0javascript';
/** Protocol fields lie no deeper. Below them is the author's own data, of which any value is allowed. */
const DEPTH = 5;

/** A copy with marks for the values that JSON would disguise, or undefined if there is none. */
export function beforeJson(result: unknown): unknown {
  let isDisguised = false;
  const copy = (value: unknown, depth: number): unknown => {
    const disguised = disguisedType(value);
    isDisguised ||= disguised !== undefined;
    if (disguised) return [MARK, disguised];
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return depth === 0 ? [] : value.map((item) => copy(item, depth - 1));
    const fields = depth === 0 ? [] : Object.entries(value);
    return Object.fromEntries(
      fields.map(([key, field]) => [key, copy(field, key === 'structuredContent' ? 0 : depth - 1)]),
    );
  };
  const marked = copy(result, DEPTH);
  return isDisguised ? marked : undefined;
}

function disguisedType(value: unknown): string | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : String(value);
  if (['function', 'bigint', 'symbol'].includes(typeof value)) return typeof value;
  const isExotic =
    value instanceof Promise || value instanceof Map || value instanceof Set || value instanceof Uint8Array;
  return isExotic || value instanceof Date || value instanceof URL ? value.constructor.name : undefined;
}
