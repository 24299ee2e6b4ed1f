// What the world outside does to a process: it writes to its input, closes that, and sends signals.
import { pause } from './pause';
import { Ended, programOf } from './program';
import type { CloseStdin, SendSignal, Terminate, WriteStdin } from './protocol';

/** A pipe hands over a longer line in pieces. */
const PIPE_BYTES = 65_536;
/** How long a program's streams get to hand a line on, among its own timers. */
const GRACE_MS = 15;
/** A shell's code for a process that SIGTERM has ended. */
const TERMINATED = 143;

/** Resolves once the program has nothing left to wait for, which is how silence is told from slowness. */
export async function writeStdin(message: WriteStdin): Promise<void> {
  const program = programOf(message.program);
  const bytes = new TextEncoder().encode(message.text);
  const { onLine } = program.mounts;
  if (onLine) message.text.match(/[^\n]*\n/g)?.forEach((line) => onLine(line));
  else
    for (let start = 0; start < bytes.length; start += PIPE_BYTES)
      program.process.stdin.push(bytes.subarray(start, start + PIPE_BYTES));
  // A real host does not ask whether a server has finished with a line.
  if (!program.machine) await program.untilIdle({ graceMs: GRACE_MS, ignoresRepeating: true });
}

/** Gives the code that the process would exit with. A raw server may still be at work on its last lines. */
export async function closeStdin(message: CloseStdin): Promise<number> {
  const program = programOf(message.program);
  const process = program.processIfUsed;
  process?.stdin.push(null);
  const isOnEngine = program.generation !== undefined && !program.options.isOfficial;
  // The SDK's transport would have been reading, which is what lets the file hear the end.
  if (isOnEngine) process?.stdin.resume();
  await (isOnEngine ? pause(0) : program.untilIdle());
  if (program.guard(() => process?.emit('beforeExit', process.exitCode ?? 0))) await program.untilIdle();
  program.guard(() => process?.emit('exit', process.exitCode ?? 0));
  return Number(process?.exitCode) & 0xff;
}

/** Resolves when the file's own listeners for the signal have done their work, and its responses have ended. */
export async function sendSignal(message: SendSignal): Promise<void> {
  const program = programOf(message.program);
  if (!program.guard(() => program.processIfUsed?.emit(message.name, message.name))) return;
  await Promise.allSettled(program.responses);
  await program.untilIdle();
}

/** Node lives on after a signal that it listens for, until nothing is left to serve or to wait for. */
export async function terminate(message: Terminate): Promise<void> {
  const program = programOf(message.program);
  const process = program.processIfUsed;
  if (!program.isTerminating && !process?.listenerCount('SIGTERM'))
    return program.crash(new Ended('SIGTERM ended the process at once: it has no listener.'), { exit: TERMINATED });
  if (!program.isTerminating) program.guard(() => process?.emit('SIGTERM', 'SIGTERM'));
  program.isTerminating = true;
  const isAtWork = () => !program.mounts.isClosed || program.responses.size > 0 || program.waits.size > 0;
  do await pause(GRACE_MS);
  while (isAtWork() && !program.ended);
  program.crash(new Ended('The process ended, with nothing left to do.'), { exit: Number(process?.exitCode) & 0xff });
}
