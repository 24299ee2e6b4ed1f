// What the stand-in transports share. The engine carries the messages, so a file that taps them is told so.
import type { Program } from '../program';

export function transportClass(program: Program) {
  const bypassed = (member: string) =>
    program.warn(`the engine carries the messages, so it never calls a transport's \`${member}\`. An export does`);
  const send = async () => {
    throw new Error("Sending on a transport directly is beyond the workbook's limit. An export can do it.");
  };

  class Transport {
    async start() {}

    /** A subclass's own member is seen only here, since it does not go through the setter. */
    attach(_server: unknown) {
      if (Reflect.get(this, 'send') !== send) bypassed('send');
      if (Reflect.get(this, 'onmessage')) bypassed('onmessage');
    }
  }
  Object.defineProperties(Transport.prototype, {
    send: { get: () => send, set: bypassed.bind(null, 'send') },
    onmessage: { get: () => undefined, set: bypassed.bind(null, 'onmessage') },
  });
  return Transport;
}

/** The same goes for a file that taps the standard streams under the SDK's transport. */
export function noteTappedStreams(program: Program): void {
  const { processIfUsed: process, mounts } = program;
  if (!process || !(mounts.stdio ?? mounts.connected)) return;
  if (process.stdin.listenerCount('data') + process.stdin.listenerCount('readable') > 0)
    program.warn("the engine reads the SDK's input, so the file's own listeners on process.stdin get no data");
  if (Object.hasOwn(process.stdout, 'write'))
    program.warn("the engine writes the SDK's messages, so the file's own process.stdout.write does not see them");
}
