import type { Machine } from '../machine';
import type { Program } from '../program';
import type { ServingPlan } from '../protocol';
import { PythonMachine } from '../python/machine';
import { readPack } from '../python/pack';
import { PythonProcess } from '../python/process';

/** What the runtime lends this library. */
export interface Services {
  machine?: Machine;
  askPageForPack(): Promise<unknown>;
  patiently<Result>(work: () => Promise<Result>): Promise<Result>;
  unwatched(work: () => void): void;
  fetch(program: Program, request: Request): Promise<Response>;
}

let starting: Promise<PythonMachine> | undefined;

function startPython({ machine, askPageForPack, patiently }: Services): Promise<PythonMachine> {
  starting ??= readPack(machine, askPageForPack).then((pack) => patiently(() => PythonMachine.start(pack)));
  // A download that failed is tried again.
  starting.catch(() => (starting = undefined));
  return starting;
}

export async function loadServer(program: Program, text: string, services: Services): Promise<ServingPlan> {
  const python = await startPython(services);
  if (program.ended) throw new Error('The server process has ended.');
  const process = new PythonProcess(python, program, text, {
    fetch: (request) => services.fetch(program, request),
    reassureWatchdog: () => services.unwatched(() => {}),
  });
  // An export must not expect a reply that may vary. Any use of these modules could make it so.
  if (/^\s*(import|from) .*\b(random|secrets|uuid)\b|urandom/m.test(text)) program.noteUse('usedChance');
  if (/^\s*(import|from) .*\b(time|datetime)\b/m.test(text)) program.noteUse('usedClock');
  await process.start();
  const [hasOwnHttp, readsStdin] = [process.transports.has('http'), process.transports.has('stdio')];
  Object.assign(program.mounts, { http: process.http.serve, onLine: (line: string) => process.deliver({ line }) });
  return { connectsItself: false, rejectsLegacy: false, hasOwnHttp, readsStdin };
}
