// Finds what an import names, or says why the workbook lacks it and what to do.
import type { Import } from '../compiler/facts';
import { OUTSIDE, SourceError } from '../failure';
import type { Program } from '../program';
import { builtin, isBuiltin } from './builtins';
import type { Module, Surroundings } from './module';
import { CLIENT, packageKey, PACKAGES, V1 } from './packages';

/** The bundler reads the paths that the real SDK v1 has. */
declare const V1_PATHS: string[];

export const COUNTERPART = /^\.\/server(\.[jt]s)?$/;
/** Official features that would bypass the engine's stand-ins. */
const OFFICIAL_ONLY = ['InMemoryTransport', 'PerRequestHTTPServerTransport', 'Protocol', 'legacyStatelessFallback'];
const V2_PACKAGES =
  /^@modelcontextprotocol\/(client|core|express|fastify|hono|server-legacy|server\/ext|ext-[\w-]+)(\/|$)/;

export function moduleFor(specifier: string, zod: 3 | 4, onMachine: boolean): Module | undefined {
  if (isBuiltin(specifier)) return builtin(specifier, onMachine);
  const key = packageKey(specifier, zod);
  return Object.hasOwn(PACKAGES, key) && !lacksEnding(specifier) ? PACKAGES[key] : undefined;
}

/** SDK v1 exports a few folders by name. Any other path needs its `.js`. */
function lacksEnding(specifier: string): boolean {
  return specifier.startsWith(V1) && !/\.js$|\/(client|server|validation\/\w+)$/.test(specifier);
}

export function resolve(specifier: string, surroundings: Surroundings, line?: number): object {
  const { program, counterpart } = surroundings;
  if (counterpart && COUNTERPART.test(specifier)) return counterpart;
  const module = moduleFor(specifier, program.zod, program.machine !== undefined);
  if (!module) throw refusal(specifier, line);
  return module.create(surroundings);
}

export function refusal(specifier: string, line?: number): SourceError {
  const limit = (way: string) =>
    new SourceError(`The workbook cannot offer '${specifier}': that is its limit. ${way}`, line);
  if (/^[./]/.test(specifier)) return limit(`It runs one file, so paste that code into this one. ${OUTSIDE}`);
  if (isBuiltin(specifier)) return limit(`The page has only some of Node's modules. ${OUTSIDE}`);
  if (specifier === `${CLIENT}/stdio`) return limit(`It starts no processes, so connect over HTTP. ${OUTSIDE}`);
  if (/hono/.test(specifier)) return limit(`Of Hono it has only ${honoModules().join(', ')}. ${OUTSIDE}`);
  if (/express|fastify/.test(specifier))
    return limit(`Export createServer() and the workbook serves it, or mount it with Hono or node:http. ${OUTSIDE}`);
  const exists = specifier.startsWith(V1) ? V1_PATHS.includes(specifier.slice(V1.length)) : V2_PACKAGES.test(specifier);
  if (/^@model.*protocol\//.test(specifier) && !exists)
    return new SourceError(`The SDK has no module '${specifier}'. Did you mean '${nearest(specifier)}'?`, line);
  return limit(`Of npm it has only the MCP SDKs, zod, jose and Hono. ${OUTSIDE}`);
}

const honoModules = () => Object.keys(PACKAGES).filter((key) => key.includes('hono'));

/** The SDK's module that shares most pairs of letters with the specifier. */
function nearest(specifier: string): string {
  const pairsOf = (text: string) =>
    new Set([...text.toLowerCase()].map((letter, at) => letter + text[at + 1]?.toLowerCase()));
  const wanted = pairsOf(specifier);
  const likeness = (known: string) => {
    const pairs = [...pairsOf(known)];
    return pairs.filter((pair) => wanted.has(pair)).length / (pairs.length + wanted.size);
  };
  const v2 = Object.keys(PACKAGES).filter((key) => key.startsWith('@model') && !key.startsWith(V1));
  const known = [...v2, ...V1_PATHS.map((path) => V1 + path)];
  return known.reduce((best, next) => (likeness(next) > likeness(best) ? next : best));
}

export function checkNames({ specifier, names, line }: Import, module: object, program: Program): void {
  for (const name of names) {
    if (name !== '*' && !(name in module)) {
      const what =
        name === 'default'
          ? 'default export. Put the names that you want in braces'
          : `export named ${name}. Check the spelling, and the module that it comes from`;
      throw new SourceError(`'${specifier}' has no ${what}.`, line);
    }
    if (!program.options.isOfficial && specifier === '@modelcontextprotocol/server' && OFFICIAL_ONLY.includes(name))
      program.refuseOnEngine(`\`${name}\``);
  }
}
