// One evaluation of one file: the sandbox's equivalent of a Node process.
import type { Evaluation } from './evaluate';
import { explain } from './failure';
import { library } from './libraries';
import type { Machine } from './machine';
import type { HttpModule } from './node/listening';
import type { Process } from './node/process';
import { pause } from './pause';
import { disposers, post } from './port';
import type { Mounts } from './sdk/mounts';
import { createTimers } from './timers';

export type Generation = 'v1' | 'v2';

const FLOOD_WINDOW_MS = 5000;

export const programs = new Map<number, Program>();

/** Unwinds learner code that has been ended from outside. */
export class Ended extends Error {}

export interface ProgramOptions {
  id: number;
  /** Replicas of one deployment share this number. */
  cluster: number;
  /** Run on the official SDK instead of the recording stand-in. */
  official: boolean;
  transport: 'stdio' | 'http';
  /** Put the Host and Origin guards in front, where the official SDK is mounted for the file. */
  guards: boolean;
  /** The file must start serving by itself. */
  standalone: boolean;
  /** Run on a second pretend machine, whose time and `Math.random` are the same in every process. */
  predictable: boolean;
  /** What `process.env` holds in the page. */
  env?: Record<string, string> | null;
  /** The most messages and console lines allowed in five seconds. */
  floodLimit: number;
  /** The file's path, when its author serves it on their own machine. It then gets all of Node. */
  path?: string | null;
}

export class Program {
  /** The real Node, where there is one. */
  static host?: Machine;
  /** The one that was given work last. */
  static latest?: Program;

  /** The timers and requests that would keep Node from exiting. */
  readonly waits = new Map<unknown, 'once' | 'repeating'>();
  /** The responses that its own HTTP entry has not finished. */
  readonly responses = new Set<Promise<unknown>>();
  readonly cleanups = new Set<() => void>();
  readonly timers = createTimers(this);
  readonly mounts: Mounts = { factories: [], servers: [] };
  readonly machine?: Machine;
  readonly file: string;
  generation?: Generation;
  /** The major version that `zod` gives this file. */
  zod: 3 | 4 = 4;
  /** The latest evaluation of the file. */
  module: Evaluation = { exports: {}, variables: {} };
  ended = false;
  /** Called when the file has mounted something, or has ended. */
  onChange?: () => void;
  #process?: Process;
  #http?: HttpModule;
  #windowStart = 0;
  #outputs = 0;
  readonly #justNoted = new Set<string>();
  readonly #warnings = new Set<string>();

  constructor(readonly options: ProgramOptions) {
    this.machine = options.path ? Program.host : undefined;
    this.file = options.path ?? (options.predictable ? '/home/server.ts' : '/server.ts');
    Program.latest = this;
    programs.set(options.id, this);
    disposers.set(options.id, () => this.end());
  }

  get process(): Process {
    return (this.#process ??= library('node').createProcess(this));
  }

  get http(): HttpModule {
    const { httpModule, realHttpModule } = library('node');
    return (this.#http ??= this.machine ? realHttpModule(this, this.machine) : httpModule(this));
  }

  /** `const { createServer } = require('node:http')` gives a file a variable of that name which is no factory. */
  isNodesCreateServer(candidate: unknown): boolean {
    return this.#http !== undefined && candidate === Reflect.get(this.#http.module, 'createServer');
  }

  /** Undefined for a file that has never looked at `process`. */
  get processIfUsed(): Process | undefined {
    return this.#process;
  }

  mount(change: Partial<Mounts>): void {
    // Going on without the file's own mounting would also be going on without its guards.
    if (this.mounts.settled && change.listener && this.options.transport === 'http')
      this.exit(
        'The file began to listen after the workbook had stopped waiting, which is its limit. Listen sooner.',
        1,
      );
    Object.assign(this.mounts, change);
    this.onChange?.();
  }

  emit(event: string, details: object = {}): void {
    if (this.ended) return;
    this.spend();
    post(this.options.id, { event, ...details });
  }

  /** Says, once, where the workbook does otherwise than Node. */
  warn(difference: string): void {
    if (this.#warnings.has(difference)) return;
    this.#warnings.add(difference);
    this.emit('stderr', { text: `The workbook's limit: ${difference}.\n` });
  }

  /** Tells an export that a reply may come out otherwise next time. */
  noteUse(source: 'chance' | 'clock'): void {
    if (!this.options.predictable || this.#justNoted.has(source)) return;
    this.#justNoted.add(source);
    // Not through `emit`, because it is no output of the file's, however often it comes.
    post(this.options.id, { event: source });
    queueMicrotask(() => this.#justNoted.delete(source));
  }

  /** Counts one output, and ends a program that floods. */
  spend(): void {
    const now = performance.now();
    if (now - this.#windowStart > FLOOD_WINDOW_MS) [this.#windowStart, this.#outputs] = [now, 0];
    if (++this.#outputs <= this.options.floodLimit) return;
    this.exit(`Stopped: more than ${this.options.floodLimit} messages or console lines in five seconds.`, 1);
  }

  /** Resolves when nothing is left to wait for. `ignoresRepeating` leaves out timers that never end. */
  async untilIdle({ graceMs = 1, ignoresRepeating = false } = {}): Promise<void> {
    if (this.machine) return this.machine.untilIdle();
    const isWaiting = () => [...this.waits.values()].some((wait) => wait === 'once' || !ignoresRepeating);
    do await pause(graceMs);
    while (isWaiting() && !this.ended);
  }

  /** Ends the program from within its own code. */
  exit(reason: string, exitCode: number): never {
    const ended = new Ended(reason);
    this.crash(ended, exitCode);
    throw ended;
  }

  /** Runs a callback as Node would, and gives what it returns. */
  guard(callback: () => unknown): unknown {
    Program.latest = this;
    try {
      const outcome = callback();
      if (outcome instanceof Promise) outcome.catch((thrown) => this.uncaught(thrown, 'unhandledRejection'));
      return outcome;
    } catch (thrown) {
      return this.uncaught(thrown, 'uncaughtException');
    }
  }

  /** An error that nothing catches ends the process, unless the file listens for such errors. */
  uncaught(thrown: unknown, event: 'uncaughtException' | 'unhandledRejection'): void {
    if (this.ended) return;
    try {
      const isHeard = this.#process?.emit(event, thrown) || this.#process?.emit('uncaughtException', thrown, event);
      if (!isHeard) this.crash(thrown);
    } catch (again) {
      this.crash(again);
    }
  }

  crash(thrown: unknown, exitCode = 1): void {
    if (this.ended) return;
    post(this.options.id, { event: 'stopped', ...explain(thrown), exitCode });
    this.end();
  }

  end(): void {
    this.ended = true;
    for (const cleanup of this.cleanups) cleanup();
    this.cleanups.clear();
    this.#process?.stdin.removeAllListeners();
    programs.delete(this.options.id);
    if (Program.latest === this) Program.latest = undefined;
    this.onChange?.();
  }
}

export function programOf(id: number): Program {
  const program = programs.get(id);
  if (!program) throw new Error('The server process has ended.');
  return (Program.latest = program);
}
