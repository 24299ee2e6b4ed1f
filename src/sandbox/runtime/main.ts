// The sandbox's runtime: the same code in the page's Worker and in the CLI's Node child.
import { setClock } from './clock';
import { explain, locate } from './failure';
import { feedFetch } from './fetches';
import { install, Needs } from './libraries';
import { closeStdin, sendSignal, terminate, writeStdin } from './lifecycle';
import { loadServer, precompile, runScript, warmUp } from './load';
import type { Machine } from './machine';
import { pause } from './pause';
import { attach, disposers, ping, type Port, signal } from './port';
import { Ended, Program, programOf, programs } from './program';
import type { Operations } from './protocol';
import { challengeScopes, deliverNotification, runFactory } from './sdk/instances';
import { settleOutbound } from './sdk/outbound';
import { runHandler } from './sdk/run-handler';
import { serveHttp } from './serve-http';
import { describeShape } from './shape';

/** `handle` is the operation's own, to which its events go. */
type Performer<Name extends keyof Operations> = (
  args: Operations[Name]['args'],
  handle: number,
) => Operations[Name]['output'] | Promise<Operations[Name]['output']>;

/** `src/sandbox/protocol` says what each does. */
const PERFORMERS: { [Name in keyof Operations]: Performer<Name> } = {
  Ping: ping,
  Pause: ({ ms }) => pause(ms),
  SetClock: setClock,
  Release({ handle }) {
    disposers.get(handle)?.();
    disposers.delete(handle);
  },
  Install: install,
  WarmUp: warmUp,

  Compile: precompile,
  LoadServer: loadServer,
  RunScript: runScript,
  DescribeShape: describeShape,
  WriteStdin: writeStdin,
  CloseStdin: closeStdin,
  SendSignal: sendSignal,
  Terminate: terminate,
  WaitUntilIdle: ({ program }) => programOf(program).untilIdle(),
  Announce: ({ program, change }) => programOf(program).mounts.announce?.(change),

  ServeHttp: serveHttp,
  FeedFetch: feedFetch,

  RunFactory: runFactory,
  ChallengeScopes: challengeScopes,
  RunHandler: runHandler,
  DeliverNotification: deliverNotification,
  SettleOutbound: settleOutbound,
};

// Captured early: learner code shares this realm and may replace the global.
const { parse } = JSON;

interface Command<Name extends keyof Operations> {
  /** Null if nobody waits for the output. */
  id: number | null;
  operation: Name;
  args: Operations[Name]['args'];
}

async function perform<Name extends keyof Operations>({ id, operation, args }: Command<Name>): Promise<void> {
  try {
    const output = await PERFORMERS[operation](args, id ?? 0);
    if (id) signal(id, { done: output ?? null });
  } catch (thrown) {
    if (id) signal(id, thrown instanceof Needs ? { needs: thrown.libraries } : { failed: explain(thrown) });
  } finally {
    if (id) disposers.delete(id);
  }
}

/** Starts serving. The host calls the returned function with each error that nothing caught. */
export function start(port: Port, machine?: Machine): Program['uncaught'] {
  attach(port, (text) => void perform(parse(text)));
  Program.host = machine;
  return (thrown, event) => {
    if (!(thrown instanceof Ended)) ownerOf(thrown)?.uncaught(thrown, event);
  };
}

/**
 * An error from within a library may be the last word of a program that has ended, so it ends no other.
 * But some say nothing of where they are from: a thrown string, or any error in WebKit.
 */
function ownerOf(thrown: unknown): Program | undefined {
  const place = locate(thrown);
  if (place) return programs.get(place.program);
  const isFromLibrary = thrown instanceof Error && /:\d+:\d+/.test(thrown.stack ?? '');
  return Program.latest?.machine || !isFromLibrary ? Program.latest : undefined;
}
