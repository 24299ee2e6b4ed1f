// A program's `console`: Node's own on the author's machine, and in the page one on Node's formatter.
import type * as Stream from 'node:stream';
import { format, inspect } from 'node-inspect-extracted';
import type { Program } from '../program';
import { withLimits } from './limits';

interface Output {
  write(text: string): unknown;
}

export function createConsole(program: Program): object {
  const outputs = { stdout: consoleOutput(program, 'stdout'), stderr: consoleOutput(program, 'stderr') };
  if (!program.machine) return withLimits('console', new Console(outputs));
  const real = program.machine.require('node:console') as typeof console;
  const { Writable } = program.machine.require('node:stream') as typeof Stream;
  const asStream = (output: Output) => Object.assign(new Writable(), output);
  // Errors must not be ignored, because a program that floods is ended by one.
  return new real.Console({ stdout: asStream(outputs.stdout), stderr: asStream(outputs.stderr), ignoreErrors: false });
}

/** A file may replace `process.stdout.write` to keep its console off the wire. */
function consoleOutput(program: Program, name: 'stdout' | 'stderr'): Output {
  return {
    write(text) {
      const stream = program.processIfUsed?.[name];
      if (stream && Object.hasOwn(stream, 'write')) return stream.write(text);
      program.notify(name === 'stdout' ? { logged: text } : { stderr: text });
      return true;
    },
  };
}

class Console {
  readonly #stdout: Output;
  readonly #stderr: Output;
  readonly #counts = new Map<string, number>();
  readonly #starts = new Map<string, number>();
  #indent = '';

  constructor(outputs: { stdout: Output; stderr?: Output } | Output, stderr?: Output) {
    const given = 'write' in outputs ? { stdout: outputs, stderr } : outputs;
    this.#stdout = given.stdout;
    this.#stderr = given.stderr ?? given.stdout;
  }

  #print(output: Output, values: unknown[]) {
    const text = format(...values);
    output.write(`${this.#indent ? text.replace(/^/gm, this.#indent) : text}\n`);
  }

  Console = Console;
  log = (...values: unknown[]) => this.#print(this.#stdout, values);
  error = (...values: unknown[]) => this.#print(this.#stderr, values);
  info = this.log;
  debug = this.log;
  warn = this.error;
  dir = (value: unknown, options?: object) => this.log('%s', inspect(value, { customInspect: false, ...options }));
  trace = (...values: unknown[]) => this.error('%s', values.length > 0 ? `Trace: ${format(...values)}` : 'Trace');
  clear = () => {};

  assert = (holds: unknown, ...values: unknown[]) => {
    if (holds) return;
    const [first, ...rest] = values;
    this.warn(
      ...(typeof first === 'string' ? [`Assertion failed: ${first}`, ...rest] : ['Assertion failed', ...values]),
    );
  };

  count = (label = 'default') => {
    this.#counts.set(label, (this.#counts.get(label) ?? 0) + 1);
    this.log('%s: %d', label, this.#counts.get(label));
  };
  countReset = (label = 'default') => void this.#counts.delete(label);

  group = (...values: unknown[]) => {
    if (values.length > 0) this.log(...values);
    this.#indent += '  ';
  };
  groupCollapsed = this.group;
  groupEnd = () => void (this.#indent = this.#indent.slice(2));

  time = (label = 'default') => void this.#starts.set(label, performance.now());
  timeLog = (label = 'default', ...values: unknown[]) => {
    const start = this.#starts.get(label);
    if (start === undefined) this.warn("Warning: No such label '%s'", label);
    else this.log('%s: %dms', label, Number((performance.now() - start).toFixed(3)), ...values);
  };
  timeEnd = (label = 'default') => {
    this.timeLog(label);
    this.#starts.delete(label);
  };

  table = (data: unknown, columns?: string[]) => {
    if (typeof data === 'object' && data !== null) this.log('%s', table(data, columns));
    else this.log(data);
  };
}

function table(data: object, wanted?: string[]): string {
  const isRow = (value: unknown): value is object => typeof value === 'object' && value !== null;
  const rows = Object.entries(data);
  const columns = wanted ?? [...new Set(rows.flatMap(([, row]) => (isRow(row) ? Object.keys(row) : [])))];
  const hasValues = rows.some(([, row]) => !isRow(row));
  const show = (value: unknown) => inspect(value, { depth: 0, breakLength: Infinity });
  const head = ['(index)', ...columns, ...(hasValues ? ['Values'] : [])];
  const body = rows.map(([index, row]) => [
    index,
    ...columns.map((column) => (isRow(row) && column in row ? show(Reflect.get(row, column)) : '')),
    ...(hasValues ? [isRow(row) ? '' : show(row)] : []),
  ]);
  const widths = head.map((title, at) =>
    body.reduce((most, cells) => Math.max(most, cells[at]?.length ?? 0), title.length),
  );
  const line = (cells: string[]) => `│ ${cells.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(' │ ')} │`;
  const rule = ([left, middle, right]: string) =>
    left + widths.map((width) => '─'.repeat(width + 2)).join(middle) + right;
  return [rule('┌┬┐'), line(head), rule('├┼┤'), ...body.map(line), rule('└┴┘')].join('\n');
}
