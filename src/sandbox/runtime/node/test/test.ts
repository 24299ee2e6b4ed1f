// A test or a suite: when it runs, with which hooks, and how it ends.
import { describe } from '../../failure';
import type { Program } from '../../program';
import type { Failure, TestResult } from '../../protocol';
import { assert } from '../assert';
import { MockTracker } from './mock';

export type Body = (context: object, done: (error?: unknown) => void) => unknown;
export interface Options {
  skip?: unknown;
  todo?: unknown;
  timeout?: number;
  plan?: number;
  concurrency?: number | boolean;
  signal?: AbortSignal;
}
export const HOOKS = ['before', 'after', 'beforeEach', 'afterEach'] as const;
type Hook = (typeof HOOKS)[number];

const CANCELLED = 'test did not finish before its parent and was cancelled';

/** Each of a name, options and a function may be left out. */
export function parseArguments(args: unknown[]) {
  const of = (type: string) => args.find((argument) => typeof argument === type && argument !== null);
  const body = of('function') as Body | undefined;
  return {
    name: (of('string') as string) ?? (body?.name || '<anonymous>'),
    options: (of('object') ?? {}) as Options,
    body,
  };
}

/** Shared by all the tests of a file. */
interface Run {
  program: Program;
  results: TestResult[];
  /** The suites whose functions are declaring, and the tests that are running, innermost last. */
  open: Test[];
}

export class Test {
  readonly #hooks: Record<Hook, Body[]> = { before: [], after: [], beforeEach: [], afterEach: [] };
  readonly #children = new Set<Test>();
  readonly #abort = new AbortController();
  readonly #mock = new MockTracker();
  readonly #context = this.#createContext();
  /** Settles when the children that have been added so far have ended. */
  #queue: Promise<unknown>;
  #letChildrenRun = () => {};
  #stop = (_reason: Error) => {};
  #declaring?: Promise<unknown>;
  #failure?: Failure;
  #hasFailedChild = false;
  #assertions = 0;

  private constructor(
    readonly run: Run,
    readonly parent: Test | undefined,
    readonly name: string,
    readonly options: Options,
    readonly isSuite: boolean,
  ) {
    this.#queue = new Promise<void>((resolve) => (this.#letChildrenRun = resolve));
  }

  static root(program: Program): Test {
    const root = new Test({ program, results: [], open: [] }, undefined, '<root>', {}, true);
    root.#letChildrenRun();
    return root;
  }

  /** Whichever a call of `test()` or `before()` belongs to. */
  get current(): Test {
    return this.run.open.at(-1) ?? this;
  }

  addHook(name: Hook, hook: Body): void {
    this.#hooks[name].push(hook);
  }

  add(name: string, options: Options, body: Body | undefined, isSuite: boolean): Promise<void> {
    const child = new Test(this.run, this, name, { timeout: this.options.timeout, ...options }, isSuite);
    this.#children.add(child);
    this.#assertions++;
    if (isSuite && !options.skip) child.#declare(body);
    const turn = this.#queue;
    const ended = turn.then(() => this.#runBeforeHooks()).then(() => child.#perform(isSuite ? undefined : body));
    if (!this.options.concurrency || this.options.concurrency === 1) this.#queue = ended;
    child.ended = ended;
    return this.isSuite && this.parent ? Promise.resolve() : ended;
  }

  ended: Promise<unknown> = Promise.resolve();

  async finish(): Promise<TestResult[]> {
    await this.#untilChildrenEnd();
    await this.#runBeforeHooks();
    await this.#runHooks(this.#hooks.after);
    if (this.#failure) this.#report();
    return this.run.results;
  }

  #declare(body?: Body): void {
    this.run.open.push(this);
    this.#declaring = this.#attempt(() => body?.(this.#context, () => {}));
    this.run.open.pop();
  }

  async #perform(body?: Body): Promise<void> {
    const parent = this.parent as Test;
    if (parent.#abort.signal.aborted || (parent.isSuite && parent.#failure))
      this.#failure ??= { kind: 'error', message: CANCELLED };
    else if (!this.options.skip) await this.#runWithHooks(body);
    this.#abort.abort();
    this.#letChildrenRun();
    await this.#untilChildrenEnd();
    if (this.#hasFailedChild) this.#failure ??= { kind: 'error', message: 'a subtest failed' };
    parent.#children.delete(this);
    if (this.#report() === 'failed') parent.#hasFailedChild = true;
  }

  async #runWithHooks(body?: Body): Promise<void> {
    const ancestors = this.isSuite ? [] : this.#ancestors();
    await this.#runHooks(ancestors.flatMap((test) => test.#hooks.beforeEach));
    if (!this.#failure) await this.#attempt(() => this.#withinTime(() => this.#runBody(body)));
    this.#abort.abort();
    for (const child of this.#children) child.#stop(new Error(CANCELLED));
    await this.#runHooks(ancestors.toReversed().flatMap((test) => test.#hooks.afterEach));
    await this.#runHooks(this.#hooks.after);
    this.#mock.reset();
  }

  async #runBody(body?: Body): Promise<void> {
    await this.#declaring;
    if (this.isSuite) await this.#runBeforeHooks();
    this.#letChildrenRun();
    // Only what the function declares before its first pause can be told from what the file declares next.
    this.run.open.push(this);
    const running = this.#call(body);
    this.run.open.pop();
    await running;
    await this.#untilChildrenEnd();
    const { plan } = this.options;
    if (plan !== undefined && plan !== this.#assertions)
      throw new Error(`plan expected ${plan} assertions but received ${this.#assertions}`);
  }

  async #withinTime(work: () => Promise<void>): Promise<void> {
    const { timeout, signal } = this.options;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const stopped = new Promise((_, reject) => (this.#stop = reject));
    if (Number.isFinite(timeout))
      timer = setTimeout(() => this.#stop(new Error(`test timed out after ${timeout}ms`)), timeout);
    signal?.addEventListener('abort', () => this.#stop(signal.reason as Error));
    await Promise.race([work(), stopped]).finally(() => clearTimeout(timer));
  }

  /** A function with a second parameter ends by calling it. */
  async #call(body?: Body): Promise<unknown> {
    if (body?.length !== 2) return body?.(this.#context, () => {});
    return new Promise((resolve, reject) => body(this.#context, (error) => (error ? reject(error) : resolve(error))));
  }

  async #untilChildrenEnd(): Promise<void> {
    for (const child of this.#children) await child.ended;
  }

  #runBeforeHooks(): Promise<void> {
    return this.#runHooks(this.#hooks.before.splice(0));
  }

  async #runHooks(hooks: Body[]): Promise<void> {
    for (const hook of hooks) await this.#attempt(() => this.#call(hook));
  }

  /** The first failure stands. */
  async #attempt(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (thrown) {
      this.#failure ??= describe(thrown);
    }
  }

  /** Outermost first. */
  #ancestors(): Test[] {
    return this.parent ? [...this.parent.#ancestors(), this.parent] : [];
  }

  #report(): TestResult['state'] {
    const isTodo = [this, ...this.#ancestors()].some((test) => test.options.todo);
    const plain = this.options.skip ? 'skipped' : 'passed';
    const state = isTodo && !this.options.skip ? 'todo' : this.#failure ? 'failed' : plain;
    this.run.results.push({ name: this.name, state, isSuite: this.isSuite, failure: this.#failure });
    return state;
  }

  #createContext(): object {
    const counted =
      (check: unknown) =>
      (...args: unknown[]) => (this.#assertions++, Reflect.apply(check as () => void, undefined, args));
    const checks = Object.entries(assert).filter(([name]) => /^[a-z]/.test(name) && name !== 'strict');
    const name = () => this.name;
    return {
      ...Object.fromEntries(HOOKS.map((hook) => [hook, (body: Body) => this.addHook(hook, body)])),
      get name() {
        return name();
      },
      signal: this.#abort.signal,
      mock: this.#mock,
      assert: Object.fromEntries(checks.map(([method, check]) => [method, counted(check)])),
      plan: (count: number) => void (this.options.plan = count),
      skip: () => void (this.options.skip = true),
      todo: () => void (this.options.todo = true),
      runOnly() {},
      diagnostic: (message: string) => this.run.program.notify({ stderr: `# ${message}\n` }),
      test: (...args: unknown[]) => {
        const { name, options, body } = parseArguments(args);
        return this.add(name, options, body, false);
      },
    };
  }
}
