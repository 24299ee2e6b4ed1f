// `node:readline` for input that is not a terminal. npm has no maintained port of it.
import { EventEmitter } from 'events';
import type { Readable, Writable } from 'stream';
import { StringDecoder } from 'string_decoder';
import { on } from './events';

const LINE_END = /\r\n|[\n\r\u2028\u2029]/;

class Interface extends EventEmitter {
  readonly input: Readable;
  readonly output?: Writable;
  closed = false;
  #prompt: string;
  #unfinished = '';
  #endedInReturn = false;
  #onAnswer?: (line: string) => void;
  readonly #decoder = new StringDecoder('utf8');

  constructor(options: { input: Readable; output?: Writable; prompt?: string } | Readable, output?: Writable) {
    super();
    ({ input: this.input, output: this.output } = 'input' in options ? options : { input: options, output });
    this.#prompt = ('prompt' in options ? options.prompt : undefined) ?? '> ';
    const onData = (chunk: string | Buffer) =>
      this.#read(typeof chunk === 'string' ? chunk : this.#decoder.write(chunk));
    const onEnd = () => {
      if (this.#unfinished) this.emit('line', this.#unfinished);
      this.close();
    };
    this.input.on('data', onData).on('end', onEnd).resume();
    this.once('close', () => this.input.off('data', onData).off('end', onEnd));
  }

  #read(text: string) {
    const [first, ...others] = (this.#endedInReturn ? text.replace(/^\n/, '') : text).split(LINE_END);
    this.#endedInReturn = text.endsWith('\r');
    const lines = [this.#unfinished + first, ...others];
    this.#unfinished = lines.pop() ?? '';
    for (const line of lines) {
      const onAnswer = this.#onAnswer;
      this.#onAnswer = undefined;
      if (onAnswer) onAnswer(line);
      else this.emit('line', line);
    }
  }

  /** With no callback it returns a promise, as in `node:readline/promises`. */
  question(query: string, ...rest: unknown[]) {
    this.output?.write(query);
    const callback = rest.find((argument) => typeof argument === 'function') as (line: string) => void;
    if (callback) return void (this.#onAnswer = callback);
    return new Promise((resolve) => (this.#onAnswer = resolve));
  }

  getPrompt = () => this.#prompt;
  setPrompt = (prompt: string) => void (this.#prompt = prompt);
  prompt = () => void this.resume().output?.write(this.#prompt);
  write = (text: string) => this.#read(text);

  pause() {
    this.input.pause();
    return this;
  }

  resume() {
    this.input.resume();
    return this;
  }

  close() {
    if (this.closed) return;
    this.closed = true;
    this.pause();
    this.emit('close');
  }

  [Symbol.asyncIterator]() {
    const events = on(this, 'line', { close: ['close'] });
    return (async function* () {
      for await (const [line] of events) yield line as string;
    })();
  }
}

const classic = {
  Interface,
  createInterface: (...args: ConstructorParameters<typeof Interface>) => new Interface(...args),
};
export const readline = { ...classic, promises: classic };
