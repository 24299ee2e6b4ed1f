// Node's own modules: the real ones on the author's machine, and ports of some of them in the page.
import { library } from '../libraries';
import type { Library } from '../protocol';
import type { Module, Surroundings } from './module';

/** The bundler reads these from the real Node. */
declare const NODE_MODULES: string[];

const node = () => library('node');
const utilities = () => library('utilities');
const from = (needed: Library, create: Module['create']): Module => ({ needs: [needed], create });

/** These belong to the program, wherever it runs. */
const OWN: Record<string, Module> = {
  console: from('console', ({ globals }) => globals.console as object),
  http: from('node', ({ program }) => program.http.module),
  process: from('node', ({ program }) => program.process),
};

const PORTS: Record<string, Module> = {
  assert: from('utilities', () => utilities().assert),
  'assert/strict': from('utilities', () => utilities().assert.strict),
  buffer: from('node', () => node().bufferModule),
  crypto: from('crypto', ({ program }) => library('crypto').cryptoModule(() => program.noteUse('usedChance'))),
  events: from('node', () => node().events),
  path: from('utilities', pathModule),
  'path/posix': from('utilities', pathModule),
  perf_hooks: from('node', ({ globals }) => ({ performance: globals.performance ?? performance })),
  querystring: from('utilities', () => utilities().querystring),
  readline: from('node', () => node().readline),
  'readline/promises': from('node', () => node().readline.promises),
  stream: from('node', () => node().stream),
  'stream/consumers': from('node', () => node().consumers),
  'stream/promises': from('node', () => node().stream.promises),
  'stream/web': from('node', () => node().webStreams),
  string_decoder: from('node', () => ({ ...node().stringDecoder })),
  test: from('utilities', testModule),
  timers: from('node', ({ program }) => node().timersModule(program.timers)),
  'timers/promises': from('node', ({ program }) => node().timerPromises(program.timers)),
  url: from('utilities', () => utilities().url),
  util: from('utilities', utilModule),
};

/** The port knows nothing of the program's working folder. */
function pathModule({ program }: Surroundings): object {
  const { path } = utilities();
  const lacking = () => {
    throw node().limits.pageLimit('path.win32');
  };
  const own = { ...path, resolve: (...parts: string[]) => path.resolve(program.process.cwd(), ...parts) };
  return Object.assign(own, { posix: own, win32: Object.fromEntries(Object.keys(own).map((name) => [name, lacking])) });
}

function utilModule({ program }: Surroundings): object {
  node().makePromisifiable(program.timers);
  return utilities().util;
}

function testModule(surroundings: Surroundings): object {
  surroundings.tests ??= new (utilities().TestRun)(surroundings.program);
  return surroundings.tests.module();
}

/** The file runs in a thread, but is the main one of its own program. */
function threadsModule({ program }: Surroundings): object {
  const real = program.machine?.require('node:worker_threads') as object;
  return { ...real, isMainThread: true, parentPort: null, threadId: 0, workerData: null };
}

export const isBuiltin = (specifier: string) => specifier.startsWith('node:') || NODE_MODULES.includes(specifier);

export function builtin(specifier: string, onMachine: boolean): Module | undefined {
  const name = specifier.replace(/^node:/, '');
  if (Object.hasOwn(OWN, name)) return OWN[name];
  if (onMachine && name === 'worker_threads') return { create: threadsModule };
  if (onMachine) return { create: ({ program }) => program.machine?.require(`node:${name}`) as object };
  const port = Object.hasOwn(PORTS, name) ? PORTS[name] : undefined;
  return (
    port && { needs: port.needs, create: (surroundings) => node().limits.withLimits(name, port.create(surroundings)) }
  );
}
