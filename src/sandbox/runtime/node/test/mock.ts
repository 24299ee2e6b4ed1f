// The `mock` of `node:test`: functions and methods that remember their calls.
import { pageLimit } from '../limits';

type Callable = (...args: unknown[]) => unknown;
interface Options {
  times?: number;
  getter?: boolean;
  setter?: boolean;
}

const functionsIn = (args: unknown[]) => args.filter((argument) => typeof argument === 'function') as Callable[];
const optionsIn = (args: unknown[]) => (args.find((argument) => typeof argument === 'object') ?? {}) as Options;

function spy(original: Callable, given: Callable, { times = Infinity }: Options, onRestore = () => {}) {
  const once = new Map<number, Callable>();
  let calls: object[] = [];
  let implementation = given;
  const mock = {
    get calls() {
      return [...calls];
    },
    callCount: () => calls.length,
    resetCalls: () => void (calls = []),
    mockImplementation: (next: Callable) => void (implementation = next),
    mockImplementationOnce: (next: Callable, call = calls.length) => void once.set(call, next),
    restore: () => ((implementation = original), onRestore()),
  };

  function record(args: unknown[], self: unknown, perform: (chosen: Callable) => unknown) {
    const chosen = once.get(calls.length) ?? implementation;
    const call = { arguments: args, this: self, result: undefined as unknown, error: undefined as unknown };
    once.delete(calls.length);
    if (calls.length + 1 === times) mock.restore();
    try {
      return (call.result = perform(chosen));
    } catch (thrown) {
      throw (call.error = thrown);
    } finally {
      calls.push(call);
    }
  }

  return new Proxy(original, {
    apply: (_, self, args) => record(args, self, (chosen) => chosen.apply(self, args)),
    construct: (_, args, subclass) =>
      record(args, undefined, (chosen) => Reflect.construct(chosen, args, subclass)) as object,
    get: (target, key) => (key === 'mock' ? mock : Reflect.get(target, key)),
  }) as Callable & { mock: typeof mock };
}

function descriptorOf(owner: object | null, name: PropertyKey): PropertyDescriptor | undefined {
  return owner
    ? (Object.getOwnPropertyDescriptor(owner, name) ?? descriptorOf(Object.getPrototypeOf(owner), name))
    : undefined;
}

export class MockTracker {
  #spies: ReturnType<typeof spy>[] = [];

  fn(...args: unknown[]) {
    const [original = function () {}, implementation = original] = functionsIn(args);
    return this.#keep(spy(original, implementation, optionsIn(args)));
  }

  method(owner: object, name: PropertyKey, ...args: unknown[]) {
    const [descriptor, options] = [descriptorOf(owner, name), optionsIn(args)];
    const slot = options.getter ? 'get' : options.setter ? 'set' : 'value';
    const original = descriptor?.[slot] as Callable;
    if (!descriptor || typeof original !== 'function')
      throw new TypeError(`The argument '${String(name)}' must be a method.`);
    const restore = () => void Object.defineProperty(owner, name, descriptor);
    const made = spy(original, functionsIn(args)[0] ?? original, options, restore);
    Object.defineProperty(owner, name, { ...descriptor, [slot]: made });
    return this.#keep(made);
  }

  getter(owner: object, name: PropertyKey, ...args: unknown[]) {
    return this.method(owner, name, ...functionsIn(args), { ...optionsIn(args), getter: true });
  }

  setter(owner: object, name: PropertyKey, ...args: unknown[]) {
    return this.method(owner, name, ...functionsIn(args), { ...optionsIn(args), setter: true });
  }

  restoreAll() {
    for (const made of this.#spies.toReversed()) made.mock.restore();
  }

  reset() {
    this.restoreAll();
    this.#spies = [];
  }

  get timers(): never {
    throw pageLimit('mock.timers');
  }

  module(): never {
    throw pageLimit('mock.module');
  }

  property(): never {
    throw pageLimit('mock.property');
  }

  #keep(made: ReturnType<typeof spy>) {
    this.#spies.push(made);
    return made;
  }
}
