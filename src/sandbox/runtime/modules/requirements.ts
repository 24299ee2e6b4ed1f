// Which SDK a file is written for, and which libraries must be there before it runs.
import type { Facts, Global, Import } from '../compiler/facts';
import { SourceError } from '../failure';
import { library } from '../libraries';
import type { Generation, Library } from '../protocol';
import { CLIENT, V1 } from './packages';
import { COUNTERPART, moduleFor, refusal } from './resolve';

interface Setting {
  official: boolean;
  onMachine: boolean;
  hasCounterpart?: boolean;
  isScript?: boolean;
}

const BEHIND_GLOBAL: Record<Global, Library[]> = {
  Buffer: ['node'],
  process: ['node'],
  console: ['console'],
  global: ['node', 'console'],
  globalThis: ['node', 'console'],
  eval: ['node', 'console'],
};

/** A file can listen only through these. */
export const importsHttp = ({ imports }: Facts) =>
  imports.some(({ specifier }) => /^((node:)?http|@hono\/node-server)$/.test(specifier));

export const importsStdio = ({ imports }: Facts) =>
  imports.some(({ specifier }) => /^@modelcontextprotocol\/.*\/stdio(\.js)?$/.test(specifier));

export function requirementsOf(files: Facts[], { official, onMachine, hasCounterpart, isScript }: Setting) {
  const imports = files
    .flatMap((file) => file.imports)
    .filter(({ specifier }) => !(hasCounterpart && COUNTERPART.test(specifier)));
  // A misspelt module is named first, because it could pass for the other generation's.
  const unknown = imports.find(({ specifier, isCall }) => !isCall && !moduleFor(specifier, 4, onMachine));
  if (unknown) throw refusal(unknown.specifier, unknown.line);

  const generation = generationOf(imports);
  const zod: 3 | 4 = generation === 'v1' && files.every((file) => file.zodUses.every(isInZod3)) ? 3 : 4;
  const libraries = imports.flatMap((one) => librariesFor(one, zod, onMachine));
  if (generation) libraries.push(zod === 3 ? 'zod3' : 'zod4');
  if (generation === 'v1') libraries.push('zod3');
  // SDK v1 has its own Ajv inside it.
  if (official && generation === 'v1') libraries.push('sdk1', 'node');
  if (official && generation === 'v2') libraries.push('sdk2', 'node', 'ajv');
  if (isScript && generation === 'v2') libraries.push('sse');
  if (!generation) libraries.push('node');
  libraries.push(...files.flatMap((file) => file.globals).flatMap((name) => BEHIND_GLOBAL[name]));
  return { generation, zod, libraries };
}

/** SDK v1 takes either zod, and `npm install` gives version 4. A file that needs it gets it. */
function isInZod3(use: string): boolean {
  const { zod } = library('zod3');
  if (!use.startsWith('.')) return use in zod;
  const method = use.slice(1);
  return Object.values(zod).some((member) => typeof member === 'function' && method in (member.prototype ?? {}));
}

function generationOf(imports: Import[]): Generation | undefined {
  // The v2 client goes with a server of either generation, or with none.
  const sdk = imports.filter(
    ({ specifier }) => specifier.startsWith('@modelcontextprotocol/') && !specifier.startsWith(CLIENT),
  );
  const [v1, v2] = [true, false].map((old) => sdk.find(({ specifier }) => specifier.startsWith(V1) === old));
  if (v1 && v2) {
    const message = `This file mixes SDK generations: '${v1.specifier}' is v1 and '${v2.specifier}' is v2. Import from one of them only.`;
    throw new SourceError(message, Math.max(v1.line, v2.line));
  }
  return v1 ? 'v1' : v2 && 'v2';
}

function librariesFor({ specifier, names }: Import, zod: 3 | 4, onMachine: boolean): Library[] {
  const { needs = [], standIns = [], withValidator = [] } = moduleFor(specifier, zod, onMachine) ?? {};
  if (names.length > 0 && names.every((name) => standIns.includes(name))) return [];
  return names.some((name) => withValidator.includes(name)) ? [...needs, 'ajv'] : needs;
}
