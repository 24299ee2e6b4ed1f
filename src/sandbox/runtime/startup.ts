// Waits until a file has started what it means to start, as a host would wait for it.
import type { Facts } from './compiler/facts';
import { SourceError } from './failure';
import { importsHttp, importsStdio } from './modules/requirements';
import type { Program } from './program';
import { fetcherOf, namedFactory } from './sdk/mounts';

/** How long a file may take to start: in the page, and on its author's machine. */
const PATIENCE_MS = { page: 5000, machine: 60_000 };
/** Once a file can be served, a transport that it has only imported is not waited for long. */
const SHORT_PATIENCE_MS = 1000;

const nextTask = () => new Promise((resolve) => setTimeout(resolve));

class Startup {
  /** The file's own evaluation has ended. It may never: `for await (const line of lines)`. */
  isEvaluated = false;
  readonly #meansStdio: boolean;
  readonly #meansHttp: boolean;

  constructor(
    readonly program: Program,
    facts: Facts,
  ) {
    this.#meansStdio = importsStdio(facts);
    this.#meansHttp = importsHttp(facts);
  }

  get #servesStdio() {
    const { stdio, connected, readsStdin } = this.program.mounts;
    return Boolean(stdio ?? connected ?? (readsStdin && !this.#meansStdio));
  }

  get #servesHttp() {
    return Boolean(this.program.mounts.listener ?? (this.isEvaluated && fetcherOf(this.program)));
  }

  get hasStarted() {
    return this.#servesStdio || this.#servesHttp;
  }

  get hasFactory() {
    return this.isEvaluated && namedFactory(this.program) !== undefined;
  }

  get isComplete() {
    if (!this.program.generation) return this.hasStarted;
    const isAllStarted = (this.#servesStdio || !this.#meansStdio) && (this.#servesHttp || !this.#meansHttp);
    return isAllStarted && (this.isEvaluated || this.hasStarted);
  }

  get patienceMs() {
    if (this.hasStarted) return SHORT_PATIENCE_MS;
    // It may never listen, and on its author's machine one interval is enough to keep it from looking idle.
    if (this.hasFactory && !this.#meansStdio)
      return this.program.options.transport === 'http' ? PATIENCE_MS.page : SHORT_PATIENCE_MS;
    return PATIENCE_MS[this.program.machine ? 'machine' : 'page'];
  }
}

export async function untilStarted(program: Program, evaluation: Promise<unknown>, facts: Facts): Promise<void> {
  const startup = new Startup(program, facts);
  const evaluated = evaluation.then(() => {
    startup.isEvaluated = true;
    program.onChange?.();
  });
  await Promise.race([evaluated, nextTask()]);

  const start = performance.now();
  let outcome: Outcome = 'changed';
  while (outcome === 'changed' && !startup.isComplete && !program.ended) {
    outcome = await nextOutcome(startup, evaluated, start + startup.patienceMs - performance.now());
    program.mounts.startedLate ||= outcome === 'changed';
  }
  evaluated.catch((thrown) => program.uncaught(thrown, 'uncaughtException'));

  if (startup.hasStarted || startup.hasFactory || program.ended) return;
  if (outcome === 'late') {
    throw new SourceError(
      `The file has not started serving after ${startup.patienceMs / 1000} seconds, which is the workbook's limit.`,
    );
  }
  if (!startup.isEvaluated)
    throw new SourceError('The file awaits something at its top level that never comes, so it never serves.');
}

/** The file has mounted something or been evaluated; it has nothing left to wait for; or its time is up. */
type Outcome = 'changed' | 'idle' | 'late';

async function nextOutcome({ program, hasFactory }: Startup, evaluated: Promise<void>, ms: number): Promise<Outcome> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const outcome = await new Promise<Outcome>((resolve, reject) => {
    program.onChange = () => resolve('changed');
    evaluated.catch(reject);
    void program.untilIdle({ ignoresRepeating: hasFactory }).then(() => resolve('idle'));
    timer = setTimeout(() => resolve('late'), ms);
    // On Node this timer must not count as something to wait for.
    timer.unref?.();
  }).finally(() => clearTimeout(timer));
  // Whatever follows the call that mounted belongs to the start too.
  if (outcome === 'changed') await nextTask();
  return outcome;
}
