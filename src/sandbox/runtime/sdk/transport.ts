// What the stand-in transports share. The engine carries the messages itself, so a file that taps them needs the real SDK.
import type { Program } from '../program';

export function transportClass(program: Program) {
  const tapped = (member: string) => program.needOfficialSdk(`a transport's own \`${member}\``);
  const send = async () => program.refuseOnEngine('sending on a transport directly');
  const watched = (member: string, value: unknown) => ({
    get: () => value,
    set() {
      tapped(member);
    },
  });

  class Transport {
    async start() {}

    /** A subclass's own member is seen only here, since it does not go through the setter. */
    attach(_server: unknown) {
      if (Reflect.get(this, 'send') !== send) tapped('send');
      if (Reflect.get(this, 'onmessage')) tapped('onmessage');
    }
  }
  Object.defineProperties(Transport.prototype, {
    send: watched('send', send),
    onmessage: watched('onmessage', undefined),
  });
  return Transport;
}

/** The same goes for a file that taps the standard streams under the SDK's transport. */
export function noteTappedStreams(program: Program): void {
  const { processIfUsed: process, mounts, options } = program;
  if (!process || !(mounts.stdio ?? mounts.connected) || options.transport !== 'stdio') return;
  if (process.stdin.listenerCount('data') + process.stdin.listenerCount('readable') > 0)
    program.needOfficialSdk("a listener on `process.stdin` beside the SDK's own");
  if (Object.hasOwn(process.stdout, 'write')) program.needOfficialSdk('a replaced `process.stdout.write`');
}
