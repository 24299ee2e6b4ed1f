// A program's `process`. Its streams and its exit are the program's own. The rest is the real one's, or a pretend machine's.
import type { EventEmitter } from 'events';
import type { Readable, Writable } from 'stream';
import type { Program } from '../program';
import { events } from './events';
import { withLimits } from './limits';
import { stream } from './stream';

type OwnPart = EventEmitter & { stdin: Readable; stdout: Writable; stderr: Writable; exitCode?: number };
export type Process = OwnPart & { cwd(): string };

const streamsOf = (program: Program) => (program.machine?.require('node:stream') ?? stream) as typeof stream;

function outputStream(program: Program, name: 'stdout' | 'stderr'): Writable {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  const output = new (streamsOf(program).Writable)({
    decodeStrings: false,
    write(chunk: string | Uint8Array, _encoding, done) {
      const text = typeof chunk === 'string' ? chunk : decoder.decode(chunk, { stream: true });
      program.notify(name === 'stdout' ? { stdout: text } : { stderr: text });
      done();
    },
  });
  return Object.assign(output, { fd: name === 'stderr' ? 2 : 1 });
}

function inputStream(program: Program): Readable {
  const input = new (streamsOf(program).Readable)({ read: () => program.mount({ readsStdin: true }) });
  const emit = input.emit.bind(input);
  return Object.assign(input, {
    fd: 0,
    ref: () => input,
    unref: () => input,
    // A listener that throws must end its own program, in whichever task the stream calls it.
    emit: (event: string, ...args: unknown[]) => program.guard(() => emit(event, ...args)) === true,
  });
}

export function createProcess(program: Program): Process {
  const { machine } = program;
  const Emitter = (machine?.require('node:events') ?? events) as typeof events;
  const own: OwnPart = Object.assign(new Emitter(), {
    stdin: inputStream(program),
    stdout: outputStream(program, 'stdout'),
    stderr: outputStream(program, 'stderr'),
    argv: ['node', program.file],
    exit(code = own.exitCode ?? 0) {
      // A listener may well call this again.
      const listeners = own.listeners('exit');
      own.removeAllListeners('exit');
      for (const listener of listeners) listener(code);
      program.exit(`The program called process.exit(${code}).`, Number(code));
    },
  });
  if (!machine) return withLimits('process', Object.assign(own, pretendMachine(program)));
  const real = machine.require('node:process') as NodeJS.Process;
  Object.assign(own, {
    env: variables(program, real.env),
    chdir() {
      throw new Error("process.chdir is beyond the workbook's limit. Start `serve` in that folder instead.");
    },
    // The file's process is `serve` itself, which passes a signal on to the file's listeners.
    kill: (pid: number, signal?: string | number) => real.kill(pid === real.pid ? real.ppid : pid, signal),
  });
  real.on('warning', (warning) => program.guard(() => own.emit('warning', warning)));
  return new Proxy(own, {
    has: (target, key) => key in target || key in real,
    get: (target, key) => Reflect.get(key in target ? target : real, key),
  }) as Process;
}

function variables(program: Program, env: Record<string, string | undefined>) {
  return new Proxy(env, {
    set(target, name, value) {
      if (name === 'TZ') program.warn('setting process.env.TZ does not change the time zone');
      return Reflect.set(target, name, String(value));
    },
  });
}

/** A predictable program gets another machine, so that comparing two runs shows which replies depend on it. */
function pretendMachine(program: Program) {
  const { isPredictable } = program.options;
  const start = performance.now();
  const seconds = () => (isPredictable ? 0 : (performance.now() - start) / 1000);
  const version = isPredictable ? '27.1.1' : '26.0.0';
  const hrtime = ([whole, nanos] = [0, 0]) => {
    const elapsed = seconds() - (whole ?? 0) - (nanos ?? 0) / 1e9;
    return [Math.floor(elapsed), Math.floor((elapsed % 1) * 1e9)];
  };
  return {
    env: variables(program, Object.fromEntries(program.options.env)),
    execArgv: [],
    execPath: 'node',
    title: 'node',
    release: { name: 'node' },
    pid: isPredictable ? 2 : 100 + program.handle,
    ppid: 1,
    platform: isPredictable ? 'darwin' : 'linux',
    arch: isPredictable ? 'arm64' : 'x64',
    version: `v${version}`,
    versions: { node: version },
    cwd: () => (isPredictable ? '/home' : '/'),
    uptime: seconds,
    hrtime: Object.assign(hrtime, { bigint: () => BigInt(Math.floor(seconds() * 1e9)) }),
    emitWarning(warning: string | Error) {
      const error = typeof warning === 'string' ? Object.assign(new Error(warning), { name: 'Warning' }) : warning;
      program.notify({ stderr: `${String(error)}\n` });
      queueMicrotask(() => program.guard(() => program.process.emit('warning', error)));
    },
    nextTick: (callback: (...args: unknown[]) => void, ...args: unknown[]) =>
      queueMicrotask(() => program.guard(() => callback(...args))),
  };
}
