// One evaluation of one file: the sandbox's equivalent of a Node process.
import type { Evaluation } from './evaluate';
import { markedExchange } from './exchanges';
import { explain } from './failure';
import { library } from './libraries';
import type { Machine } from './machine';
import type { HttpModule } from './node/listening';
import type { Process } from './node/process';
import { pause } from './pause';
import { disposers, sendEvent, signal } from './port';
import type { FailureKind, Generation, Notice, ProgramEvent, ProgramOptions } from './protocol';
import type { Mounts } from './sdk/mounts';
import { createTimers } from './timers';

const FLOOD_WINDOW_MS = 5000;
/** The most messages and console lines in that time: for an exercise, and for a server on its author's machine. */
const FLOOD_LIMITS = { page: 2000, machine: 1_000_000 };

export const programs = new Map<number, Program>();

/** Unwinds learner code that has been ended from outside. */
export class Ended extends Error {}

/** What a process that has ended gives. */
export const noAnswer = () => new Promise<never>(() => {});

export class Program {
  /** The real Node, where there is one. */
  static host?: Machine;
  /** The one that was given work last. */
  static latest?: Program;

  /** The timers and requests that would keep Node from exiting. */
  readonly waits = new Map<unknown, 'once' | 'repeating'>();
  /** The responses that its own HTTP entry has not finished. */
  readonly responses = new Set<Promise<unknown>>();
  /** The handles of the requests that its own HTTP entry has not begun to answer. */
  readonly unansweredExchanges = new Set<number>();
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
  /** How many it has sent. */
  eventCount = 0;
  /** It has had its one SIGTERM. */
  isTerminating = false;
  /** The engine has got a server from it. */
  hasServed = false;
  /** It has ended so that the file can run on the official SDK, which gets the requests that were under way. */
  hasGivenWay = false;
  /** Called when the file has mounted something, or has ended. */
  onChange?: () => void;
  #process?: Process;
  #http?: HttpModule;
  #windowStart = 0;
  #outputs = 0;
  readonly #justNoted = new Set<string>();
  readonly #warnings = new Set<string>();

  constructor(
    readonly handle: number,
    readonly options: ProgramOptions,
  ) {
    this.machine = options.path ? Program.host : undefined;
    this.file = options.path ?? (options.isPredictable ? '/home/server.ts' : '/server.ts');
    Program.latest = this;
    programs.set(handle, this);
    disposers.set(handle, () => this.end());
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

  emit(event: ProgramEvent): void {
    if (this.ended) return;
    this.eventCount++;
    this.countOutput();
    sendEvent(this.handle, event);
  }

  notify(notice: Notice): void {
    this.emit({ notice });
  }

  /** Says, once, where the workbook does otherwise than Node. */
  warn(difference: string): void {
    if (this.#warnings.has(difference)) return;
    this.#warnings.add(difference);
    this.notify({ stderr: `The workbook's limit: ${difference}.\n` });
  }

  /**
   * For a feature of the SDK that the engine does not model. The program ends, and Rust starts the file again on the
   * official SDK. Once the engine has made a server, that would lose what it holds, so the file is only told.
   */
  needOfficialSdk(feature: string): void {
    if (this.hasServed) return this.warn(`the engine does not model ${feature}, and was already serving this file`);
    const ended = new Ended(`The workbook's engine does not model ${feature}.`);
    this.hasGivenWay = true;
    this.crash(ended, { unmodelled: feature });
    throw ended;
  }

  /** The same, for code that cannot go on without the feature. */
  refuseOnEngine(feature: string): never {
    this.needOfficialSdk(feature);
    throw new Error(`The workbook's engine does not model ${feature}: that is its limit. An exported project has it.`);
  }

  /** The `ServeHttp` that a request belongs to. One that the file built from nothing can only be the one that is open. */
  exchangeOf(request: unknown): number | undefined {
    const [only, other] = this.unansweredExchanges;
    return markedExchange(request) ?? (other === undefined ? only : undefined);
  }

  /** Tells an export that a reply may come out otherwise next time. */
  noteUse(notice: 'usedChance' | 'usedClock'): void {
    if (!this.options.isPredictable || this.#justNoted.has(notice)) return;
    this.#justNoted.add(notice);
    // Not through `emit`, because it is no output of the file's, however often it comes.
    sendEvent(this.handle, { notice });
    queueMicrotask(() => this.#justNoted.delete(notice));
  }

  /** Ends a program that floods. */
  countOutput(): void {
    const now = performance.now();
    if (now - this.#windowStart > FLOOD_WINDOW_MS) {
      this.#windowStart = now;
      this.#outputs = 0;
    }
    const limit = FLOOD_LIMITS[this.machine ? 'machine' : 'page'];
    if (++this.#outputs > limit) this.exit(`Stopped: more than ${limit} messages or console lines in five seconds.`, 1);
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
    this.crash(ended, { exit: Number(exitCode) & 0xff });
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

  crash(thrown: unknown, kind: FailureKind = { exit: 1 }): void {
    if (this.ended) return;
    signal(this.handle, { failed: { ...explain(thrown), kind } });
    this.end();
  }

  end(): void {
    this.ended = true;
    for (const cleanup of this.cleanups) cleanup();
    this.cleanups.clear();
    this.#process?.stdin.removeAllListeners();
    programs.delete(this.handle);
    if (Program.latest === this) Program.latest = undefined;
    this.onChange?.();
  }
}

export function programOf(id: number): Program {
  const program = programs.get(id);
  if (!program) throw new Error('The server process has ended.');
  return (Program.latest = program);
}
