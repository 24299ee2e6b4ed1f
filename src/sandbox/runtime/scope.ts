// The globals that a program sees. Each has its own, so that ending it ends what it started.
import { EventEmitter } from 'events';
import { libraryIfInstalled } from './libraries';
import { predictableGlobals } from './predictable';
import { type Program, programs } from './program';
import { fetchThroughRust } from './streams';

const MAX_CONSOLE_CHARACTERS = 1_000_000;

export type Scope = ReturnType<typeof createScope>;

export function createScope(program: Program) {
  const own = {
    ...createTimers(program),
    ...(program.options.predictable && predictableGlobals()),
    console: createConsole(program),
    process: createProcess(program),
    Buffer: libraryIfInstalled('node')?.Buffer,
    BroadcastChannel: createBroadcastChannel(program),
    fetch: program.options.env
      ? fetch
      : (input: RequestInfo | URL, init?: RequestInit) =>
          fetchThroughRust(program, { kind: 'network' }, new Request(input, init)),
    _importMeta: { url: 'file:///server.ts', main: true },
  };
  const global = new Proxy(own, { get: (target, key) => Reflect.get(key in target ? target : globalThis, key) });
  return Object.assign(own, { globalThis: global, global, self: global });
}

function createTimers(program: Program) {
  function start(repeats: boolean, callback: (...args: unknown[]) => unknown, ms: number | undefined, args: unknown[]) {
    const stop = () => {
      clearInterval(id);
      program.cleanups.delete(stop);
      program.timeouts.delete(stop);
    };
    const id = setInterval(() => {
      if (!repeats || program.ended) stop();
      if (!program.ended) program.guard(() => callback(...args));
    }, ms);
    program.cleanups.add(stop);
    program.timeouts.add(stop);
    const timer = { stop, ref: () => timer, unref: () => (program.timeouts.delete(stop), timer) };
    return timer;
  }
  type Callback = Parameters<typeof start>[1];
  const clear = (timer?: { stop?: () => void }) => timer?.stop?.();
  return {
    setTimeout: (callback: Callback, ms?: number, ...args: unknown[]) => start(false, callback, ms, args),
    setInterval: (callback: Callback, ms?: number, ...args: unknown[]) => start(true, callback, ms, args),
    setImmediate: (callback: Callback, ...args: unknown[]) => start(false, callback, 0, args),
    clearTimeout: clear,
    clearInterval: clear,
    clearImmediate: clear,
  };
}

function format([first, ...rest]: unknown[]): string {
  const show = (value: unknown) =>
    typeof value === 'string' ? value : (libraryIfInstalled('inspect')?.inspect ?? String)(value);
  const fill = (mark: string) =>
    rest.length === 0 ? mark : mark === '%j' ? JSON.stringify(rest.shift()) : show(rest.shift());
  const lead = typeof first === 'string' ? first.replace(/%[sdifjoO]/g, fill) : show(first);
  return [lead, ...rest.map(show)].join(' ');
}

function createConsole(program: Program) {
  const printer =
    (stream: string) =>
    (...values: unknown[]) => {
      const text = values.length > 0 ? format(values).slice(0, MAX_CONSOLE_CHARACTERS) : '';
      program.emit(stream, { text: `${text}\n`, console: true });
    };
  const [log, error] = [printer('stdout'), printer('stderr')];
  return { log, info: log, debug: log, dir: log, table: log, error, warn: error, trace: error };
}

function createProcess(program: Program) {
  const writable = (stream: string) =>
    Object.assign(new EventEmitter(), {
      write(chunk: unknown, ...rest: unknown[]) {
        program.emit(stream, { text: chunk instanceof Uint8Array ? new TextDecoder().decode(chunk) : String(chunk) });
        for (const done of rest) if (typeof done === 'function') queueMicrotask(() => done());
        return true;
      },
    });
  return Object.assign(new EventEmitter(), {
    stdin: program.stdin,
    stdout: writable('stdout'),
    stderr: writable('stderr'),
    env: { ...program.options.env },
    argv: ['node', '/server.ts'],
    pid: 1,
    nextTick: (callback: (...args: unknown[]) => void, ...args: unknown[]) =>
      queueMicrotask(() => program.guard(() => callback(...args))),
    exit: (code = 0) => program.exit(`The program called process.exit(${code}).`),
  });
}

const channels = new Set<{ name: string; program: Program; deliver(data: unknown): void }>();

/** Reaches the other replicas of this deployment, as a message broker would. */
function createBroadcastChannel(program: Program) {
  return class BroadcastChannel extends EventTarget {
    onmessage?: (event: MessageEvent) => void;
    readonly program = program;

    constructor(readonly name: string) {
      super();
      channels.add(this);
      program.cleanups.add(() => this.close());
    }

    postMessage(data: unknown) {
      program.spend();
      for (const other of channels) {
        const sameCluster = other.program.options.cluster === program.options.cluster;
        if (other !== this && other.name === this.name && sameCluster) other.deliver(structuredClone(data));
      }
    }

    deliver(data: unknown) {
      queueMicrotask(() => {
        const event = new MessageEvent('message', { data });
        if (programs.has(program.options.id)) program.guard(() => (this.onmessage?.(event), this.dispatchEvent(event)));
      });
    }

    close() {
      channels.delete(this);
    }

    unref() {}
  };
}
