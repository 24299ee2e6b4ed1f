// One evaluation of one file: the sandbox's equivalent of a Node process.
import { EventEmitter } from 'events';
import { explain } from './failure';
import { disposers, post } from './port';
import type { Mounts } from './sdk/mounts';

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
  /** The time and `Math.random` are the same in every process. */
  predictable: boolean;
  /** The most messages and console lines allowed in five seconds. */
  floodLimit: number;
  /** Set for the learner's own file on their own machine, which may then use the network. */
  env?: Record<string, string> | null;
}

export class Program {
  readonly stdin = Object.assign(new EventEmitter(), {
    setEncoding: this.#decodeStdin.bind(this),
    resume() {},
    pause() {},
  });
  readonly timeouts = new Set<unknown>();
  readonly cleanups = new Set<() => void>();
  readonly mounts: Mounts = { factories: [], servers: [] };
  generation?: Generation;
  exports: Record<string, unknown> = {};
  stdinIsText = false;
  ended = false;
  #windowStart = 0;
  #outputs = 0;

  constructor(readonly options: ProgramOptions) {
    programs.set(options.id, this);
    disposers.set(options.id, () => this.end());
  }

  #decodeStdin() {
    this.stdinIsText = true;
    return this.stdin;
  }

  emit(event: string, details: object = {}): void {
    if (this.ended) return;
    this.spend();
    post(this.options.id, { event, ...details });
  }

  /** Counts one output, and ends a program that floods. */
  spend(): void {
    const now = performance.now();
    if (now - this.#windowStart > FLOOD_WINDOW_MS) [this.#windowStart, this.#outputs] = [now, 0];
    if (++this.#outputs <= this.options.floodLimit) return;
    this.exit(`Stopped: more than ${this.options.floodLimit} messages or console lines in five seconds.`);
  }

  /** Ends the program from within its own code. */
  exit(reason: string): never {
    const ended = new Ended(reason);
    this.crash(ended);
    throw ended;
  }

  /** Runs a callback as Node would: an error that nothing catches ends the process. */
  guard(callback: () => unknown): void {
    try {
      const outcome = callback();
      if (outcome instanceof Promise) outcome.catch((thrown) => this.crash(thrown));
    } catch (thrown) {
      this.crash(thrown);
    }
  }

  crash(thrown: unknown): void {
    if (this.ended) return;
    post(this.options.id, { event: 'stopped', ...explain(thrown) });
    this.end();
  }

  end(): void {
    this.ended = true;
    for (const cleanup of this.cleanups) cleanup();
    this.cleanups.clear();
    this.stdin.removeAllListeners();
    programs.delete(this.options.id);
  }
}

export function programOf(id: number): Program {
  const program = programs.get(id);
  if (!program) throw new Error('The server process has ended.');
  return program;
}
