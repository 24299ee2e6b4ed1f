// The `events` package, with what Node has gained since.
import { EventEmitter } from 'events';

/** Listens from now on, and keeps what comes until it is asked for. */
export function on(emitter: EventEmitter, event: string, options: { close?: string[]; signal?: AbortSignal } = {}) {
  const queue: unknown[][] = [];
  let ending: { error?: unknown } | undefined;
  let wake = () => {};
  const onEvent = (...args: unknown[]) => ending ?? (queue.push(args), wake());
  const onClose = () => ((ending ??= {}), wake());
  const onError = (error: unknown) => ((ending ??= { error }), wake());
  const listeners = [[event, onEvent], ['error', onError], ...(options.close ?? []).map((name) => [name, onClose])];
  for (const [name, listener] of listeners as [string, () => void][]) emitter.on(name, listener);
  options.signal?.addEventListener('abort', () => onError(options.signal?.reason));

  return (async function* () {
    try {
      for (;;) {
        yield* queue.splice(0);
        if (queue.length > 0) continue;
        if (ending?.error) throw ending.error;
        if (ending) return;
        await new Promise<void>((resolve) => (wake = resolve));
      }
    } finally {
      for (const [name, listener] of listeners as [string, () => void][]) emitter.off(name, listener);
    }
  })();
}

export const events = Object.assign(EventEmitter, { on });
