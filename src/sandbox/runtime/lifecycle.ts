// What the world outside does to a process: it writes to its input, closes that, and sends signals.
import { pause } from './pause';
import { programOf } from './program';

/** A pipe hands over a longer line in pieces. */
const PIPE_BYTES = 65_536;

/** Resolves once the program has nothing left to wait for, which is how silence is told from slowness. */
export async function writeStdin(message: { program: number; text: string; graceMs: number }): Promise<void> {
  const program = programOf(message.program);
  const bytes = new TextEncoder().encode(message.text);
  for (let start = 0; start < bytes.length; start += PIPE_BYTES)
    program.process.stdin.push(bytes.subarray(start, start + PIPE_BYTES));
  // A real host does not ask whether a server has finished with a line.
  if (!program.machine) await program.untilIdle({ graceMs: message.graceMs, ignoresRepeating: true });
}

export function untilIdle({ program }: { program: number }): Promise<void> {
  return programOf(program).untilIdle();
}

/** Gives the code that the process would exit with. A raw server may still be at work on its last lines. */
export async function closeStdin(message: { program: number }): Promise<number> {
  const program = programOf(message.program);
  const process = program.processIfUsed;
  process?.stdin.push(null);
  // The SDK's transport would have been reading, which is what lets the file hear the end.
  if (program.generation) process?.stdin.resume();
  await (program.generation ? pause(0) : program.untilIdle());
  if (program.guard(() => process?.emit('beforeExit', process.exitCode ?? 0))) await program.untilIdle();
  program.guard(() => process?.emit('exit', process.exitCode ?? 0));
  return process?.exitCode ?? 0;
}

/** Resolves when the file's own listeners for the signal have done their work, and its responses have ended. */
export async function sendSignal(message: { program: number; signal: string }): Promise<void> {
  const program = programOf(message.program);
  if (!program.guard(() => program.processIfUsed?.emit(message.signal, message.signal))) return;
  await Promise.allSettled(program.responses);
  await program.untilIdle();
}
