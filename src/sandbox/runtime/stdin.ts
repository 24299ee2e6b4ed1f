// Feeds a whole server's standard input.
import { libraryIfInstalled } from './libraries';
import { pause } from './pause';
import { programOf } from './program';

/** Resolves once the program has nothing left to wait for, which is how silence is told from slowness. */
export async function writeStdin(message: { program: number; text: string; graceMs: number }): Promise<void> {
  const program = programOf(message.program);
  const bytes = program.stdinIsText ? undefined : libraryIfInstalled('node')?.Buffer.from(message.text);
  program.guard(() => program.stdin.emit('data', bytes ?? message.text));
  do await pause(message.graceMs);
  while (program.timeouts.size > 0 && !program.ended);
}
