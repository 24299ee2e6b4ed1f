// Waits until a file has started what it means to start, as a host would wait for it.
import type { Facts } from './compiler/facts';
import { SourceError } from './failure';
import type { Program } from './program';
import { fetcherOf } from './sdk/mounts';

/** How long a file may take to start: in the page, and on its author's machine. */
const PATIENCE_MS = { page: 5000, machine: 60_000 };
/** A file that names two transports may start only one, so the second is not waited for long. */
const PATIENCE_FOR_SECOND_MS = 1000;

const nextTask = () => new Promise((resolve) => setTimeout(resolve));

/** `running` is the file's evaluation. It may never finish: `for await (const line of lines)`. */
export async function untilStarted(program: Program, running: Promise<unknown>, { words }: Facts): Promise<void> {
  const { mounts } = program;
  let isFinished = false;
  const finishing = running.then(() => ((isFinished = true), program.onChange?.()));
  const onStdio = () => Boolean(mounts.stdio ?? mounts.connected ?? mounts.readsStdin);
  const onHttp = () => Boolean(mounts.listener ?? (isFinished && fetcherOf(program)));
  const hasStarted = () => onStdio() || onHttp();
  const meansStdio = words.includes('serveStdio') || words.includes('StdioServerTransport');
  const meansHttp = words.includes('listen');
  const isReady = () => {
    if (!program.generation) return hasStarted();
    return (isFinished || hasStarted()) && (onStdio() || !meansStdio) && (onHttp() || !meansHttp);
  };

  await Promise.race([finishing, nextTask()]);
  const start = performance.now();
  const patience = PATIENCE_MS[program.machine ? 'machine' : 'page'];
  let idle: Promise<'idle'> | undefined;
  let outcome: 'changed' | 'idle' | 'late' = 'changed';
  while (outcome === 'changed' && !isReady() && !program.ended) {
    let timer: ReturnType<typeof setTimeout> | undefined;
    idle ??= program.untilIdle().then(() => 'idle');
    const next = new Promise<'changed' | 'late'>((resolve, reject) => {
      const left = start + (hasStarted() ? PATIENCE_FOR_SECOND_MS : patience) - performance.now();
      timer = setTimeout(() => resolve('late'), left);
      // On Node this timer must not count as something to wait for.
      timer.unref?.();
      program.onChange = () => resolve('changed');
      finishing.catch(reject);
    });
    outcome = await Promise.race([idle, next]).finally(() => clearTimeout(timer));
    // Whatever follows the call that mounted belongs to the start too.
    if (outcome === 'changed') await nextTask();
    mounts.startedLate = true;
  }
  program.onChange = undefined;
  finishing.catch((thrown) => program.uncaught(thrown, 'uncaughtException'));

  if (hasStarted() || program.ended) return;
  if (outcome === 'late')
    throw new SourceError(
      `The file has not started serving after ${patience / 1000} seconds, which is the workbook's limit.`,
    );
  if (!isFinished)
    throw new SourceError('The file awaits something at its top level that never comes, so it never serves.');
}
