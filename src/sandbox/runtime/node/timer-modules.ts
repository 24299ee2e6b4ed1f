// `node:timers` and `node:timers/promises`, on a program's own timers.
import type { Timers } from '../timers';

interface Options {
  signal?: AbortSignal;
  ref?: boolean;
}

const aborted = (cause: unknown) =>
  Object.assign(new Error('The operation was aborted', { cause }), { name: 'AbortError', code: 'ABORT_ERR' });

export function timerPromises(timers: Timers) {
  const setTimeout = (ms?: number, value?: unknown, { signal, ref = true }: Options = {}) =>
    new Promise((resolve, reject) => {
      if (signal?.aborted) return reject(aborted(signal.reason));
      const onAbort = () => (timer.close(), reject(aborted(signal?.reason)));
      const timer = timers.setTimeout(() => (signal?.removeEventListener('abort', onAbort), resolve(value)), ms);
      if (!ref) timer.unref();
      signal?.addEventListener('abort', onAbort, { once: true });
    });
  return {
    setTimeout,
    setImmediate: (value?: unknown, options?: Options) => setTimeout(0, value, options),
    async *setInterval(ms?: number, value?: unknown, options?: Options) {
      for (;;) yield await setTimeout(ms, value, options);
    },
    scheduler: {
      wait: (ms: number, options?: Options) => setTimeout(ms, undefined, options),
      yield: () => setTimeout(0),
    },
  };
}

export const timersModule = (timers: Timers) => ({ ...timers, promises: timerPromises(timers) });

/** So that `util.promisify(setTimeout)` works. */
export function makePromisifiable(timers: Timers): void {
  const promises = timerPromises(timers);
  for (const name of ['setTimeout', 'setImmediate'] as const)
    Object.assign(timers[name], { [Symbol.for('nodejs.util.promisify.custom')]: promises[name] });
}
