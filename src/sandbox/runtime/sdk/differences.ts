// What a handler returns shows too late for the file to move to the official SDK. So where the engine answers a call
// otherwise than the SDK would, the file's console says so.
import { hasLoneSurrogate } from '../port';
import type { Server } from './server';

export function noteDifferences({ program, isClosed }: Server, result: unknown): void {
  if (isClosed && program.options.transport === 'stdio')
    program.warn('the engine still answers after `server.close()`, where the SDK sends nothing more');
  try {
    if (hasLoneSurrogate(JSON.stringify(result) ?? ''))
      program.warn('half of a surrogate pair is sent as U+FFFD. The SDK sends it as it is, which some clients refuse');
  } catch {
    program.warn('a result that cannot become JSON is answered with an error. The SDK sends no reply at all');
  }
}
