// Node's timers for a program in the page, which end when it does.
import type { Program } from './program';

type Callback = (...args: unknown[]) => unknown;
export type Timers = ReturnType<typeof createTimers>;

const MAX_DELAY_MS = 2 ** 31 - 1;

export function createTimers(program: Program) {
  const running = new Map<number, Timeout>();
  let lastId = 0;

  class Timeout {
    readonly #id = ++lastId;
    readonly #fire: () => void;
    readonly #delay: number;
    readonly #repeats: boolean;
    #real?: ReturnType<typeof setInterval>;
    #hasRef = true;
    #isCleared = false;

    constructor(callback: Callback, ms: unknown, args: unknown[], repeats: boolean) {
      if (typeof callback !== 'function') throw new TypeError('The "callback" argument must be of type function.');
      this.#delay = Number(ms) >= 0 && Number(ms) <= MAX_DELAY_MS ? Number(ms) : 0;
      this.#repeats = repeats;
      this.#fire = () => {
        if (!repeats) this.#stop();
        program.guard(() => callback.apply(this, args));
      };
      this.refresh();
    }

    #stop() {
      clearInterval(this.#real);
      running.delete(this.#id);
      program.waits.delete(this);
    }

    refresh() {
      this.#stop();
      if (this.#isCleared || program.ended) return this;
      // An interval serves both kinds, since one that does not repeat stops itself when it fires.
      this.#real = setInterval(this.#fire, this.#delay);
      running.set(this.#id, this);
      return this.#hasRef ? this.ref() : this;
    }

    close() {
      this.#isCleared = true;
      this.#stop();
      return this;
    }

    ref() {
      this.#hasRef = true;
      if (running.has(this.#id)) program.waits.set(this, this.#repeats ? 'repeating' : 'once');
      return this;
    }

    unref() {
      this.#hasRef = false;
      program.waits.delete(this);
      return this;
    }

    hasRef() {
      return this.#hasRef;
    }

    [Symbol.toPrimitive]() {
      return this.#id;
    }
  }

  program.cleanups.add(() => running.forEach((timer) => timer.close()));
  const clear = (timer?: Timeout | number | string) =>
    void (timer instanceof Timeout ? timer : running.get(Number(timer)))?.close();
  return {
    setTimeout: (callback: Callback, ms?: number, ...args: unknown[]) => new Timeout(callback, ms, args, false),
    setInterval: (callback: Callback, ms?: number, ...args: unknown[]) => new Timeout(callback, ms, args, true),
    setImmediate: (callback: Callback, ...args: unknown[]) => new Timeout(callback, 0, args, false),
    clearTimeout: clear,
    clearInterval: clear,
    clearImmediate: clear,
  };
}
