// The `process` that the ports of Node's modules see.
export const env = {};
export const nextTick = (callback: (...args: unknown[]) => void, ...args: unknown[]) =>
  queueMicrotask(() => callback(...args));
export function emitWarning() {}
export const cwd = () => '/';
