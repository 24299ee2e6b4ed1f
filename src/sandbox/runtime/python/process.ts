// One Python program. It runs in steps: each takes one event, and goes on until its event loop is idle.
//
// Nothing can block here. A step that has to, as in `time.sleep`, is abandoned. When the wait is over it is tried again
// from a copy of the memory, and all that it asked or did the first time is recalled from a journal, and not done twice.
import { SourceError } from '../failure';
import type { Program } from '../program';
import type { Failure, Transport } from '../protocol';
import { ciphers } from './ciphers';
import { OwnFiles } from './files';
import { type HttpEvent, PythonHttp } from './http';
import type { PythonMachine, Running } from './machine';

type Event = HttpEvent | { line: string } | { start: object } | 'wake';

/** A copy for each step takes milliseconds, so only a file that names a blocking call pays for it. */
const NAMES_BLOCKING_CALL =
  /time\.sleep|httpx2?\.(Client|get|post|put|patch|delete|head|options|request|stream)\b|from (time|httpx2) import|\b(time|httpx2) as\b|__import__|import_module/;
const SOON_SECONDS = 2;
const READS_STDIN =
  'The workbook runs Python servers that read standard input through the SDK: that is its limit. To open the bench on this one, run `mcp-workbook inspect -- python server.py`.';

class Blocked {
  constructor(readonly seconds: number | null) {}
}

export class PythonProcess implements Running {
  /** What it has begun to serve. */
  readonly transports = new Set<Transport>();
  readonly http: PythonHttp;
  image?: Uint8Array;
  readonly #files: OwnFiles;
  readonly #mayBlock: boolean;
  readonly #inbox: Event[] = [];
  readonly #decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };
  #event?: Event;
  #journal?: unknown[];
  #recalled = 0;
  #isAtWork = false;
  /** Swapping its memory out and back in would only make it late. */
  #wakesSoon = false;
  #timer?: ReturnType<typeof setTimeout>;
  #onResponse?: () => void;

  constructor(
    readonly machine: PythonMachine,
    readonly program: Program,
    readonly text: string,
    readonly outside: { fetch: (request: Request) => Promise<Response>; reassureWatchdog(): void },
  ) {
    this.http = new PythonHttp(outside.fetch, (event) => this.deliver(event));
    this.#files = new OwnFiles(machine.module.FS, program.handle);
    this.#mayBlock = NAMES_BLOCKING_CALL.test(text);
    program.cleanups.add(() => {
      clearTimeout(this.#timer);
      this.#onResponse?.();
      machine.memory.leave(this);
      // The program may be ending in the middle of its own step.
      queueMicrotask(() => this.#files.discard());
    });
  }

  /** Resolves when the file has run up to where it serves. */
  async start(): Promise<void> {
    const { env, transport, mustStartItself } = this.program.options;
    this.#isAtWork = true;
    await this.#step({ start: { text: this.text, folder: this.#files.folder, env, transport, mustStartItself } });
    void this.#work();
  }

  deliver(event: Event): void {
    this.#inbox.push(event);
    if (typeof event === 'object' && 'response' in event) this.#onResponse?.();
    if (this.#isAtWork) return;
    this.#isAtWork = true;
    // Never inside another step.
    queueMicrotask(() => void this.#work());
  }

  async #work(): Promise<void> {
    this.program.waits.set(this.#inbox, 'once');
    for (let event; !this.program.ended && (event = this.#inbox.shift());) {
      await this.#step(event).catch((thrown) => this.program.crash(thrown));
    }
    this.program.waits.delete(this.#inbox);
    this.#isAtWork = false;
  }

  async #step(event: Event): Promise<void> {
    const { memory } = this.machine;
    const isStart = typeof event === 'object' && 'start' in event;
    memory.enter(this);
    const checkpoint = isStart ? memory.pristine : this.#mayBlock ? memory.copy() : undefined;
    const restoreFiles = checkpoint && this.#files.checkpoint();
    [this.#event, this.#journal] = [event, checkpoint && []];
    for (let blocked; (blocked = this.#try());) {
      if (!checkpoint) throw new SourceError('The workbook cannot block here: that is its limit. Use `await`.');
      memory.leave(this);
      // The call that blocked has no entry yet, and finds this one on the next try.
      this.#journal?.push(await this.#waitOut(blocked));
      if (this.program.ended) break;
      memory.enter(this, checkpoint);
      restoreFiles?.();
    }
    memory.release(checkpoint);
    if (this.#wakesSoon) memory.stayAwake();
    else memory.rest();
  }

  #try(): Blocked | undefined {
    this.#recalled = 0;
    try {
      this.#files.during(() => this.machine.step(this));
      return undefined;
    } catch (thrown) {
      if (thrown instanceof Blocked) return thrown;
      this.machine.memory.leave(this);
      const isStackFull = !(thrown instanceof SourceError) && /call stack|too much recursion/.test(String(thrown));
      throw isStackFull ? new SourceError('RecursionError: the stack is full.') : thrown;
    }
  }

  /** Gives the next response from a party, or null once the time has passed. */
  async #waitOut({ seconds }: Blocked) {
    const placeOfResponse = () => this.#inbox.findIndex((event) => typeof event === 'object' && 'response' in event);
    if (placeOfResponse() < 0) {
      const { promise, resolve } = Promise.withResolvers<void>();
      const timer = seconds === null ? undefined : setTimeout(resolve, Math.ceil(seconds * 1000) + 1);
      this.#onResponse = resolve;
      await promise;
      clearTimeout(timer);
    }
    const at = placeOfResponse();
    return at < 0 ? null : (this.#inbox.splice(at, 1)[0] as Extract<Event, { response: unknown }>).response;
  }

  recall<Value>(act: () => Value): Value {
    if (!this.#journal) return act();
    if (this.#recalled === this.#journal.length) this.#journal.push(act());
    return this.#journal[this.#recalled++] as Value;
  }

  write(stream: 'stdout' | 'stderr', bytes: Uint8Array): void {
    this.recall(() => {
      const text = this.#decoders[stream].decode(bytes, { stream: true });
      if (stream === 'stdout') this.program.notify({ stdout: text });
      // The console shortens what comes as one piece, and a traceback has its point at the end.
      else for (const line of text.split(/(?<=\n)/)) this.program.notify({ stderr: line });
    });
  }

  readStdin(): never {
    throw new SourceError(READS_STDIN);
  }

  answer({ kind, content }: { kind: string; content: unknown }): unknown {
    const answers: Record<string, (content: never) => unknown> = { ...ciphers, ...this.http.answers, ...this.#answers };
    return this.recall(() => answers[kind]?.(content as never));
  }

  /** By the kind of message that Python sends. */
  readonly #answers = {
    event: () => this.#event,
    importing: () => this.outside.reassureWatchdog(),
    serving: (transport: Transport) => void this.transports.add(transport),
    threw: ({ message, line }: Failure) => this.program.notify({ threw: { message, line, kind: 'error' } }),
    block(seconds: number | null) {
      throw new Blocked(seconds);
    },
    end({ message, line, kind }: Failure) {
      throw new SourceError(message, line ?? undefined, kind);
    },
    wakeAfter: (seconds: number | null) => {
      clearTimeout(this.#timer);
      this.program.waits.delete(this);
      this.#wakesSoon = seconds !== null && seconds < SOON_SECONDS;
      if (seconds === null) return;
      this.program.waits.set(this, 'once');
      this.#timer = setTimeout(() => this.deliver('wake'), Math.ceil(seconds * 1000));
    },
  };
}
