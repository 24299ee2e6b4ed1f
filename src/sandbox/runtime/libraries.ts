// Third-party code arrives as text, only when a file needs it.
import type * as Ajv from './libraries/ajv';
import type * as Asking from './libraries/asking';
import type * as CfWorker from './libraries/cfworker';
import type * as Compiler from './libraries/compiler';
import type * as Crypto from './libraries/crypto';
import type * as Node from './libraries/node';
import type * as Sdk1 from './libraries/sdk1';
import type * as Sdk2 from './libraries/sdk2';
import type * as Utilities from './libraries/utilities';
import type * as Zod3 from './libraries/zod3';
import type * as Zod4 from './libraries/zod4';
import { unwatched } from './port';

interface Libraries {
  ajv: typeof Ajv;
  /** The helpers for input requests, which are under a tenth of `sdk2`. */
  asking: typeof Asking;
  cfworker: typeof CfWorker;
  compiler: typeof Compiler;
  crypto: typeof Crypto;
  node: typeof Node;
  sdk1: typeof Sdk1;
  sdk2: typeof Sdk2;
  utilities: typeof Utilities;
  zod3: typeof Zod3;
  zod4: typeof Zod4;
}
export type LibraryName = keyof Libraries;

const BUILT_ON: Partial<Record<LibraryName, LibraryName>> = {
  asking: 'zod4',
  crypto: 'node',
  sdk1: 'zod3',
  sdk2: 'zod4',
  utilities: 'node',
};
const sources = new Map<LibraryName, string>();
const evaluated = new Map<LibraryName, unknown>();

/** Thrown to make Rust install these libraries and ask again. */
export class Needs {
  constructor(readonly names: LibraryName[]) {}
}

export function install({ name, source }: { name: LibraryName; source: string }): void {
  sources.set(name, source);
}

/** These libraries, and those that they are built on. */
export const withBases = (names: LibraryName[]) => [
  ...new Set(names.flatMap((name) => [name, BUILT_ON[name] ?? name])),
];

export function demand(names: LibraryName[]): void {
  const missing = withBases(names).filter((name) => !sources.has(name));
  if (missing.length > 0) throw new Needs(missing);
}

export function library<Name extends LibraryName>(name: Name): Libraries[Name] {
  if (!evaluated.has(name)) {
    demand([name]);
    const module = { exports: {} };
    unwatched(() => new Function('module', 'require', sources.get(name) ?? '')(module, library));
    evaluated.set(name, module.exports);
  }
  return evaluated.get(name) as Libraries[Name];
}

export function libraryIfInstalled<Name extends LibraryName>(name: Name): Libraries[Name] | undefined {
  return sources.has(name) ? library(name) : undefined;
}
