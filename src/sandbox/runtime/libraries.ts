// Third-party code arrives as text, only when a file needs it.
import type * as Ajv from './libraries/ajv';
import type * as CfWorker from './libraries/cfworker';
import type * as Client2 from './libraries/client2';
import type * as Compiler from './libraries/compiler';
import type * as Console from './libraries/console';
import type * as Crypto from './libraries/crypto';
import type * as Hono from './libraries/hono';
import type * as Jose from './libraries/jose';
import type * as Node from './libraries/node';
import type * as Python from './libraries/python';
import type * as Sdk1 from './libraries/sdk1';
import type * as Sdk2 from './libraries/sdk2';
import type * as Sse from './libraries/sse';
import type * as Utilities from './libraries/utilities';
import type * as Zod3 from './libraries/zod3';
import type * as Zod4 from './libraries/zod4';
import { unwatched } from './port';
import type { Install, Library } from './protocol';

interface Libraries {
  ajv: typeof Ajv;
  cfworker: typeof CfWorker;
  client2: typeof Client2;
  compiler: typeof Compiler;
  console: typeof Console;
  crypto: typeof Crypto;
  hono: typeof Hono;
  jose: typeof Jose;
  node: typeof Node;
  python: typeof Python;
  sdk1: typeof Sdk1;
  sdk2: typeof Sdk2;
  sse: typeof Sse;
  utilities: typeof Utilities;
  zod3: typeof Zod3;
  zod4: typeof Zod4;
}

/** What differs from one program to the next. */
const PROGRAM_GLOBALS = ['fetch', 'console', 'globalThis'] as const;
type Globals = Pick<typeof globalThis, (typeof PROGRAM_GLOBALS)[number]>;
type Evaluator = (module: object, require: typeof library, ...globals: unknown[]) => void;

const BUILT_ON: Partial<Record<Library, Library[]>> = {
  client2: ['zod4', 'ajv', 'console'],
  crypto: ['node'],
  hono: ['sdk2', 'zod4', 'console'],
  sdk1: ['zod3'],
  sdk2: ['zod4'],
  utilities: ['node', 'console'],
};
const sources = new Map<Library, string>();
const awaited = new Map<Library, PromiseWithResolvers<void>>();
const compiled = new Map<Library, Evaluator>();
const evaluated = new Map<Library, unknown>();

/** Thrown to make Rust install these libraries and ask again. */
export class Needs {
  constructor(readonly libraries: Library[]) {}
}

export function install({ library: name, source }: Install): void {
  sources.set(name, source);
  awaited.get(name)?.resolve();
}

/** These libraries, and those that they are built on. */
export const withBases = (names: Library[]) => [...new Set(names.flatMap((name) => [name, ...(BUILT_ON[name] ?? [])]))];

export function demand(names: Library[]): void {
  const missing = withBases(names).filter((name) => !sources.has(name));
  if (missing.length > 0) throw new Needs(missing);
}

export function library<Name extends Library>(name: Name): Libraries[Name] {
  if (!evaluated.has(name)) {
    demand([name]);
    const module = { exports: {} };
    unwatched(() => new Function('module', 'require', sources.get(name) ?? '')(module, library));
    evaluated.set(name, module.exports);
  }
  return evaluated.get(name) as Libraries[Name];
}

/** A copy for one program, of a library that calls `fetch` or prints. */
export function ownCopyOf<Name extends Library>(name: Name, globals: Globals): Libraries[Name] {
  demand([name]);
  const module = { exports: {} };
  unwatched(() => {
    const source = sources.get(name) ?? '';
    const evaluate = compiled.get(name) ?? (new Function('module', 'require', ...PROGRAM_GLOBALS, source) as Evaluator);
    compiled.set(name, evaluate);
    evaluate(module, library, ...PROGRAM_GLOBALS.map((global) => globals[global]));
  });
  return module.exports as Libraries[Name];
}

export function libraryIfInstalled<Name extends Library>(name: Name): Libraries[Name] | undefined {
  return sources.has(name) ? library(name) : undefined;
}

/** For code that can wait, and whose need shows only as it runs. `request` asks Rust to install the library. */
export async function libraryOnDemand<Name extends Library>(name: Name, request: () => void): Promise<Libraries[Name]> {
  if (!sources.has(name)) {
    const arrival = awaited.get(name) ?? Promise.withResolvers<void>();
    awaited.set(name, arrival);
    request();
    await arrival.promise;
  }
  return library(name);
}
