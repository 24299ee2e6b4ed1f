// The sandbox's runtime: the same code in the page's Worker and in the CLI's Node child.
import { setClock } from './clock';
import { explain, locate } from './failure';
import { install, library, type LibraryName, Needs } from './libraries';
import { closeStdin, sendSignal, untilIdle, writeStdin } from './lifecycle';
import { analyse, loadServer, runScript } from './load';
import type { Machine } from './machine';
import { pause } from './pause';
import { answer, attach, disposers, type Port, post } from './port';
import { Ended, Program, programOf, programs } from './program';
import { challenge, hear, instantiate } from './sdk/instances';
import { invoke } from './sdk/invoke';
import { describeShape } from './shape';
import { receivePart, serveHttp } from './streams';

const OPERATIONS: Record<string, (message: never) => unknown> = {
  analyse,
  announce: ({ program, change }: { program: number; change: unknown }) => programOf(program).mounts.announce?.(change),
  answer,
  challenge,
  clock: setClock,
  closeStdin,
  drop({ handle }: { handle: number }) {
    disposers.get(handle)?.();
    disposers.delete(handle);
  },
  hear,
  http: serveHttp,
  idle: untilIdle,
  install,
  instantiate,
  invoke,
  load: loadServer,
  part: receivePart,
  pause: ({ ms }: { ms: number }) => pause(ms),
  ping() {},
  run: runScript,
  shape: describeShape,
  signal: sendSignal,
  stdin: writeStdin,
  warmUp: ({ names }: { names: LibraryName[] }) => names.forEach((name) => library(name)),
};

// Captured early: learner code shares this realm and may replace the global.
const { parse } = JSON;

async function perform(text: string): Promise<void> {
  const message = parse(text) as { op: string; id?: number };
  const { op, id } = message;
  try {
    const ok = await OPERATIONS[op]?.(message as never);
    if (id) post(id, { ok: ok ?? null });
  } catch (thrown) {
    if (id) post(id, thrown instanceof Needs ? { needs: thrown.names } : { error: explain(thrown) });
  } finally {
    if (id) disposers.delete(id);
  }
}

/** Starts serving. The host calls the returned function with each error that nothing caught. */
export function start(port: Port, machine?: Machine): Program['uncaught'] {
  attach(port);
  Program.host = machine;
  port.onmessage = ({ data }) => void perform(data);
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
