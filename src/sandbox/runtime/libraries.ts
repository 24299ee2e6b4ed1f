// Third-party code arrives as text, only when a file needs it.
import type * as Acorn from 'acorn';
import type * as Sucrase from 'sucrase';
import type * as Ajv from './libraries/ajv';
import type * as Asking from './libraries/asking';
import type * as Assert from './libraries/assert';
import type * as CfWorker from './libraries/cfworker';
import type * as Inspect from './libraries/inspect';
import type * as Node from './libraries/node';
import type * as Sdk1 from './libraries/sdk1';
import type * as Sdk2 from './libraries/sdk2';
import type * as Zod3 from './libraries/zod3';
import type * as Zod4 from './libraries/zod4';

interface Libraries {
  acorn: typeof Acorn;
  ajv: typeof Ajv;
  /** The helpers for input requests, which are under a tenth of `sdk2`. */
  asking: typeof Asking;
  assert: typeof Assert;
  cfworker: typeof CfWorker;
  inspect: typeof Inspect;
  node: typeof Node;
  sdk1: typeof Sdk1;
  sdk2: typeof Sdk2;
  sucrase: typeof Sucrase;
  zod3: typeof Zod3;
  /** Without `compile`, `fromJSONSchema` and its internals, which are over a quarter of it and rarely used. */
  zod4: typeof Zod4;
  zod4whole: typeof Zod4;
}
export type LibraryName = keyof Libraries;

const BUILT_ON: Partial<Record<LibraryName, LibraryName>> = { asking: 'zod4', sdk1: 'zod3', sdk2: 'zod4' };
const sources = new Map<LibraryName, string>();
const evaluated = new Map<LibraryName, unknown>();

/** Thrown to make Rust install these libraries and ask again. */
export class Needs {
  constructor(readonly names: LibraryName[]) {}
}

export function install({ name, source }: { name: LibraryName; source: string }): void {
  sources.set(name, source);
}

export function demand(names: Iterable<LibraryName>): void {
  const all = new Set([...names].flatMap((name) => [name, BUILT_ON[name] ?? name]));
  const missing = [...all].filter((name) => !sources.has(name));
  if (missing.length > 0) throw new Needs(missing);
}

export function library<Name extends LibraryName>(name: Name): Libraries[Name] {
  if (!evaluated.has(name)) {
    demand([name]);
    const module = { exports: {} };
    new Function('module', 'require', sources.get(name) ?? '')(module, library);
    evaluated.set(name, module.exports);
  }
  return evaluated.get(name) as Libraries[Name];
}

export function libraryIfInstalled<Name extends LibraryName>(name: Name): Libraries[Name] | undefined {
  return sources.has(name) ? library(name) : undefined;
}
