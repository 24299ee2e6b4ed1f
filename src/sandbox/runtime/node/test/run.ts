// `node:test` for one program. `tests/engine/stand_ins.rs` holds it to the real one.
import type { Program } from '../../program';
import type { TestResult } from '../../protocol';
import { withLimits } from '../limits';
import { MockTracker } from './mock';
import { type Body, HOOKS, type Options, parseArguments, Test } from './test';

export class TestRun {
  readonly #root: Test;

  constructor(readonly program: Program) {
    this.#root = Test.root(program);
  }

  module(): object {
    const declare =
      (isSuite: boolean, preset: Options) =>
      (...args: unknown[]) => {
        const { name, options, body } = parseArguments(args);
        return this.#root.current.add(name, { ...options, ...preset }, body, isSuite);
      };
    const withVariants = (isSuite: boolean) =>
      Object.assign(declare(isSuite, {}), {
        skip: declare(isSuite, { skip: true }),
        todo: declare(isSuite, { todo: true }),
        only: declare(isSuite, {}),
      });
    const [test, suite] = [withVariants(false), withVariants(true)];
    const hooks = HOOKS.map((name) => [name, (hook: Body) => this.#root.current.addHook(name, hook)]);
    const members = { test, it: test, suite, describe: suite, mock: new MockTracker(), ...Object.fromEntries(hooks) };
    return withLimits('test', Object.assign(test, members));
  }

  /** Waits for every test that has been declared. */
  finish(): Promise<TestResult[]> {
    return this.#root.finish();
  }
}
