// The learner's options are not type-checked, and Rust's side of the protocol is. A value of another type is left out.

export const textOrNothing = (value: unknown) => (typeof value === 'string' ? value : undefined);

export const textsOf = (value: unknown) => (Array.isArray(value) ? value.map(String) : []);

const MAX_COUNT = 2 ** 32 - 1;

export const countOrNothing = (value: unknown) =>
  typeof value === 'number' && value >= 0 ? Math.min(Math.floor(value), MAX_COUNT) : undefined;
