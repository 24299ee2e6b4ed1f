// Enough of node:test to run a learner's tests one after another and report each.
import { describe as describeFailure } from '../failure';
import type { Failure } from '../port';

type Body = (context: object) => unknown;
interface Options {
  timeout?: number;
}
export interface TestResult {
  name: string;
  failure?: Failure;
  timedOut?: boolean;
}

class Timeout extends Error {}

export class TestRunner {
  readonly #tests: { name: string; options: Options; body: Body }[] = [];
  readonly #hooks = { before: [] as Body[], after: [] as Body[], beforeEach: [] as Body[], afterEach: [] as Body[] };

  module() {
    const test = (name: string, ...rest: [Body] | [Options, Body]) =>
      void this.#tests.push(
        rest.length === 1 ? { name, options: {}, body: rest[0] } : { name, options: rest[0], body: rest[1] },
      );
    const describe = (_name: string, ...rest: unknown[]) => void (rest.at(-1) as () => void)();
    const hooks = Object.entries(this.#hooks).map(([name, list]) => [name, (hook: Body) => list.push(hook)]);
    return Object.assign(test, { test, it: test, describe, suite: describe }, Object.fromEntries(hooks));
  }

  async run(): Promise<TestResult[]> {
    const results: TestResult[] = [];
    for (const hook of this.#hooks.before) await hook({});
    for (const { name, options, body } of this.#tests) results.push({ name, ...(await this.#runOne(options, body)) });
    for (const hook of this.#hooks.after) await hook({});
    return results;
  }

  async #runOne({ timeout }: Options, body: Body): Promise<Omit<TestResult, 'name'>> {
    const abort = new AbortController();
    const after = [...this.#hooks.afterEach];
    const context = { signal: abort.signal, after: (hook: Body) => after.push(hook), diagnostic() {} };
    let timer: ReturnType<typeof setTimeout> | undefined;
    const deadline = new Promise((_, reject) => {
      if (timeout) timer = setTimeout(() => reject(new Timeout(`test timed out after ${timeout}ms`)), timeout);
    });
    try {
      for (const hook of this.#hooks.beforeEach) await hook(context);
      await Promise.race([body(context), deadline]);
      return {};
    } catch (thrown) {
      return { failure: describeFailure(thrown), timedOut: thrown instanceof Timeout };
    } finally {
      clearTimeout(timer);
      abort.abort();
      for (const hook of after) await hook(context);
    }
  }
}
