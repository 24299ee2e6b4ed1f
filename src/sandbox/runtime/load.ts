// Runs a file as a new program: a server, a client or a test.
import type { Compiled } from './compiler/compile';
import { evaluate } from './evaluate';
import { SourceError } from './failure';
import { fetchFromParty } from './fetches';
import { createGlobals } from './globals';
import { demand, library, withBases } from './libraries';
import type { Surroundings } from './modules/module';
import { requirementsOf } from './modules/requirements';
import { askPageForPack, patiently, unwatched } from './port';
import { Program } from './program';
import type { Code, Compile, LoadServer, Precompiled, RunScript, ScriptOutcome, ServingPlan, WarmUp } from './protocol';
import { InMemoryTraffic } from './sdk/in-memory';
import { findEntry } from './sdk/mounts';
import { mountOfficially, officialParts } from './sdk/official';
import { standIns } from './sdk/stand-ins';
import { noteTappedStreams } from './sdk/transport';
import { untilStarted } from './startup';

const QUIET_LOOKS = 12;

function compile(code: Code): Compiled {
  if ('python' in code) throw new SourceError('This has to be TypeScript or JavaScript, and it looks like Python.');
  return 'compiled' in code ? JSON.parse(code.compiled) : library('compiler').compile(code.text);
}

function loadPython({ program, options }: LoadServer, text: string): Promise<ServingPlan> {
  const services = { machine: Program.host, askPageForPack, patiently, unwatched, fetch: fetchFromParty };
  return library('python').loadServer(new Program(program, options), text, services);
}

/** Loads a server, and says how it wants to be served. */
export async function loadServer(args: LoadServer): Promise<ServingPlan> {
  if ('text' in args.code && !args.code.text.trim()) throw new SourceError('This file is empty, so it serves nothing.');
  if ('python' in args.code) return loadPython(args, args.code.python);
  const { surroundings, main, evaluateMain } = prepare(args);
  const { program, parts } = surroundings;
  const { mounts } = program;
  const start = async () => {
    await untilStarted(program, evaluateMain(), main);
    mounts.settled = true;
  };
  await start();
  const entry = findEntry(program, start);
  const hasOwnHttp = mounts.http !== undefined;
  if (args.options.isOfficial) await mountOfficially(program, parts as ReturnType<typeof officialParts>, entry);
  else noteTappedStreams(program);
  return {
    generation: program.generation,
    factory: entry.factory && mounts.factories.push(entry.factory) - 1,
    connectsItself: entry.connected,
    rejectsLegacy: mounts.stdio?.options.legacy === 'reject',
    hasOwnHttp,
    readsStdin: mounts.readsStdin === true,
  };
}

/** Runs a client or a test to its end. */
export async function runScript(args: RunScript): Promise<ScriptOutcome> {
  const { surroundings, evaluateMain } = prepare(args, { isScript: true, counterpart: args.server });
  const { program, inMemory } = surroundings;
  await evaluateMain();
  const { main } = program.module.exports;
  const returned: unknown = typeof main === 'function' ? await main(args.input) : undefined;
  // As on Node, a file that only starts its work, as with `main().catch(…)`, lives until that is done.
  if (typeof main !== 'function' && !surroundings.tests) await untilQuiet(program);
  return { returned, tests: (await surroundings.tests?.finish()) ?? [], leftOpen: inMemory.leftOpen };
}

/** Between two of a client's requests nothing is waited for, so one look at an idle program is not enough. */
async function untilQuiet(program: Program): Promise<void> {
  for (let quietLooks = 0, seen = 0; quietLooks < QUIET_LOOKS && !program.ended; seen = program.eventCount) {
    await program.untilIdle({ graceMs: 15, ignoresRepeating: true });
    quietLooks = program.eventCount === seen ? quietLooks + 1 : 0;
  }
}

/** Evaluates the libraries that a script will need, so that its time is its own. */
export function warmUp({ code, server }: WarmUp): void {
  const files = [code, server].filter((file) => file !== null).map(compile);
  const setting = { official: true, onMachine: false, hasCounterpart: server !== null, isScript: true };
  const libraries = withBases(requirementsOf(files, setting).libraries);
  demand(libraries);
  for (const name of libraries) library(name);
}

/** Compiles a file and names the libraries that it will need. */
export function precompile({ text }: Compile): Precompiled {
  const compiled = compile({ text });
  return {
    compiled: JSON.stringify(compiled),
    libraries: withBases(requirementsOf([compiled], { official: false, onMachine: false }).libraries),
  };
}

interface Use {
  isScript?: boolean;
  /** What a test gets when it imports './server'. */
  counterpart?: Code | null;
}

function prepare({ program: handle, code, options }: LoadServer, { isScript = false, counterpart }: Use = {}) {
  const main = compile(code);
  const other = counterpart ? compile(counterpart) : undefined;
  const setting = {
    official: options.isOfficial,
    onMachine: Boolean(options.path),
    hasCounterpart: other !== undefined,
    isScript,
  };
  const { generation, zod, libraries } = requirementsOf(other ? [main, other] : [main], setting);
  demand(libraries);

  const program = Object.assign(new Program(handle, options), { generation, zod });
  // The official stdio transport reads its input as a global Buffer.
  if (options.isOfficial && generation) globalThis.Buffer ??= library('node').Buffer;
  const parts =
    options.isOfficial && generation ? officialParts(program, generation) : standIns(program, generation ?? 'v2');
  const surroundings: Surroundings = {
    program,
    parts,
    globals: createGlobals(program),
    inMemory: new InMemoryTraffic(program),
    isScript,
    copies: {},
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
