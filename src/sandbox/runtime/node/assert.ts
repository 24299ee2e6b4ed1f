// The `assert` package, with what Node has gained since.
import assert from 'assert';

export function isDeepStrictEqual(one: unknown, other: unknown): boolean {
  try {
    assert.deepStrictEqual(one, other, 'They differ');
    return true;
  } catch {
    return false;
  }
}

/** An object may have further fields, and a list further items around those that are expected. */
function includes(actual: unknown, expected: unknown): boolean {
  if (Array.isArray(expected)) {
    if (!Array.isArray(actual)) return false;
    const found = actual.reduce(
      (count, item) => count + Number(count < expected.length && includes(item, expected[count])),
      0,
    );
    return found === expected.length;
  }
  const isPlain = (value: unknown): value is object => Object.prototype.toString.call(value) === '[object Object]';
  if (!isPlain(expected) || !isPlain(actual)) return isDeepStrictEqual(actual, expected);
  return Object.entries(expected).every(([key, value]) => key in actual && includes(Reflect.get(actual, key), value));
}

function partialDeepStrictEqual(actual: unknown, expected: unknown, message?: string): void {
  // What is not included is not equal either, so this throws, with the usual account of the difference.
  if (!includes(actual, expected)) assert.deepStrictEqual(actual, expected, message);
}

for (const flavour of [assert, assert.strict]) Object.assign(flavour, { partialDeepStrictEqual });

export { assert };
