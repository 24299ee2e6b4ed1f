// Runs a file as a new program: a server, a client or a test.
import type { Compiled } from './compiler/compile';
import { evaluate } from './evaluate';
import { createGlobals } from './globals';
import { demand, library, withBases } from './libraries';
import type { Surroundings } from './modules/module';
import { requirementsOf } from './modules/requirements';
import { Program, type ProgramOptions } from './program';
import { LinkedPairs } from './sdk/linked-pairs';
import { findEntry } from './sdk/mounts';
import { mountOfficially, officialParts } from './sdk/official';
import { standIns } from './sdk/stand-ins';
import { noteTappedStreams } from './sdk/transport';
import { untilStarted } from './startup';

export interface Source {
  text?: string;
  /** Lesson files are compiled when the site is built. */
  compiled?: Compiled;
}

interface Load extends Omit<ProgramOptions, 'id'> {
  handle: number;
  source: Source;
  /** What a test gets when it imports './server'. */
  counterpart?: Source | null;
}

const compile = ({ text = '', compiled }: Source) => compiled ?? library('compiler').compile(text);

/** Loads a server, and says how it wants to be served. */
export async function loadServer(message: Load) {
  const { surroundings, main, evaluateMain } = prepare(message);
  const { program, parts } = surroundings;
  const { mounts } = program;
  const start = async () => {
    await untilStarted(program, evaluateMain(), main);
    mounts.settled = true;
  };
  await start();
  const entry = findEntry(program, start);
  const ownHttp = mounts.http !== undefined;
  if (message.official) await mountOfficially(program, parts as ReturnType<typeof officialParts>, entry);
  else noteTappedStreams(program);
  return {
    generation: program.generation,
    factory: entry.factory && mounts.factories.push(entry.factory) - 1,
    connected: entry.connected,
    rejectsLegacy: mounts.stdio?.options.legacy === 'reject',
    ownHttp,
    readsStdin: mounts.readsStdin,
  };
}

/** Runs a client or a test to its end. */
export async function runScript(message: Load & { input: unknown }) {
  const { surroundings, evaluateMain } = prepare(message);
  const { program, pairs } = surroundings;
  await evaluateMain();
  const { main } = program.module.exports;
  const returned: unknown = typeof main === 'function' ? await main(message.input) : undefined;
  return { returned, tests: (await surroundings.tests?.finish()) ?? [], leftOpen: pairs.leftOpen };
}

/** Compiles a file and names the libraries that it will need. */
export function analyse({ source }: { source: Source }) {
  const compiled = compile(source);
  return {
    compiled,
    libraries: withBases(requirementsOf([compiled], { official: false, onMachine: false }).libraries),
  };
}

function prepare({ handle, source, counterpart, ...options }: Load) {
  const main = compile(source);
  const other = counterpart ? compile(counterpart) : undefined;
  const setting = { official: options.official, onMachine: Boolean(options.path), hasCounterpart: other !== undefined };
  const { generation, zod, libraries } = requirementsOf(other ? [main, other] : [main], setting);
  demand(libraries);

  const program = Object.assign(new Program({ ...options, id: handle }), { generation, zod });
  // The official stdio transport reads its input as a global Buffer.
  if (options.official && generation) globalThis.Buffer ??= library('node').Buffer;
  const parts =
    options.official && generation ? officialParts(program, generation) : standIns(program, generation ?? 'v2');
  const surroundings: Surroundings = {
    program,
    parts,
    globals: createGlobals(program),
    pairs: new LinkedPairs(program),
  };

  const evaluateMain = async () => {
    if (other) {
      const module = { exports: {}, variables: {} };
      await evaluate(surroundings, 'counterpart', other, module);
      surroundings.counterpart = module.exports;
    }
    program.module = { exports: {}, variables: {} };
    await evaluate(surroundings, 'main', main, program.module);
  };
  return { surroundings, main, evaluateMain };
}
