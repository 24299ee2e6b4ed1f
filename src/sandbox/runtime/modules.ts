// What a file may import, and what each import needs loaded first.
import { EventEmitter } from 'events';
import type { Import } from './compile';
import { SourceError } from './failure';
import { library, libraryIfInstalled, type LibraryName } from './libraries';
import { createInterface } from './node/readline';
import type { TestRunner } from './node/test';
import type { Generation, Program } from './program';
import type { Scope } from './scope';
import type { LinkedPairs } from './sdk/linked-pairs';
import { notedMountings, watchedNodeModule, watchedWebHelpers } from './sdk/watched';

/** The SDK's classes and mounting functions: the official ones or their stand-ins. */
type Parts = Parameters<typeof notedMountings>[1] &
  Record<'Server' | 'McpServer' | 'StdioServerTransport' | 'WebStandardStreamableHTTPServerTransport', unknown>;

export interface Surroundings {
  program: Program;
  scope: Scope;
  parts: Parts;
  tests: TestRunner;
  pairs: LinkedPairs;
}

interface Module {
  needs?: LibraryName[];
  /** Names that need less. */
  lighter?: Record<string, LibraryName[]>;
  create(surroundings: Surroundings): object;
}

const V1 = '@modelcontextprotocol/sdk/';
const official1 = (name: keyof ReturnType<typeof library<'sdk1'>>): Module => ({
  needs: ['sdk1'],
  create: () => library('sdk1')[name],
});

const MODULES: Record<string, Module> = {
  '@modelcontextprotocol/server': {
    needs: ['sdk2'],
    lighter: {
      McpServer: [],
      Server: [],
      acceptedContent: ['asking'],
      inputRequired: ['asking'],
      inputResponse: ['asking'],
    },
    create({ program, parts }) {
      const { McpServer, Server, WebStandardStreamableHTTPServerTransport } = parts;
      const official = libraryIfInstalled('sdk2')?.server;
      const { createMcpHandler } = notedMountings(program, parts);
      return {
        ...(official ?? libraryIfInstalled('asking')),
        ...(official && watchedWebHelpers(program)),
        McpServer,
        Server,
        WebStandardStreamableHTTPServerTransport,
        createMcpHandler,
      };
    },
  },
  '@modelcontextprotocol/server/stdio': {
    create: ({ program, parts }) => ({
      serveStdio: notedMountings(program, parts).serveStdio,
      StdioServerTransport: parts.StdioServerTransport,
    }),
  },
  '@modelcontextprotocol/server/validators/ajv': { needs: ['ajv'], create: () => library('ajv') },
  '@modelcontextprotocol/server/validators/cf-worker': { needs: ['cfworker'], create: () => library('cfworker') },
  '@modelcontextprotocol/node': {
    needs: ['sdk2', 'node'],
    create: ({ program, parts }) => watchedNodeModule(program, parts.WebStandardStreamableHTTPServerTransport),
  },
  [`${V1}server/mcp`]: {
    needs: ['sdk1'],
    lighter: { McpServer: [] },
    create: ({ parts }) => ({ ...libraryIfInstalled('sdk1')?.mcp, McpServer: parts.McpServer }),
  },
  [`${V1}server`]: { create: ({ parts }) => ({ Server: parts.Server }) },
  [`${V1}server/stdio`]: { create: ({ parts }) => ({ StdioServerTransport: parts.StdioServerTransport }) },
  [`${V1}server/webStandardStreamableHttp`]: {
    create: ({ parts }) => ({
      WebStandardStreamableHTTPServerTransport: parts.WebStandardStreamableHTTPServerTransport,
    }),
  },
  [`${V1}server/streamableHttp`]: {
    needs: ['sdk2', 'node'],
    create: ({ program, parts }) => ({
      StreamableHTTPServerTransport: watchedNodeModule(program, parts.WebStandardStreamableHTTPServerTransport)
        .NodeStreamableHTTPServerTransport,
    }),
  },
  [`${V1}server/completable`]: official1('completable'),
  [`${V1}shared/uriTemplate`]: official1('uriTemplate'),
  [`${V1}types`]: official1('types'),
  [`${V1}client`]: official1('client'),
  [`${V1}inMemory`]: { needs: ['sdk1'], create: ({ pairs }) => pairs.module() },

  'zod@3': { needs: ['zod3'], create: () => library('zod3').zod },
  'zod@4': { needs: ['zod4'], create: () => libraryIfInstalled('zod4whole') ?? library('zod4') },
  'zod@4 in 3': official1('zod4'),

  'node:assert': { needs: ['assert'], create: () => library('assert').assert },
  'node:assert/strict': { needs: ['assert'], create: () => library('assert').assert.strict },
  'node:buffer': { needs: ['node'], create: () => ({ Buffer: library('node').Buffer }) },
  'node:crypto': { needs: ['node'], create: () => library('node').cryptoModule() },
  'node:events': { create: () => EventEmitter },
  'node:http': { needs: ['node'], create: ({ program }) => library('node').httpModule(program) },
  'node:process': { create: ({ scope }) => scope.process },
  'node:readline': { create: () => ({ createInterface }) },
  'node:test': { create: ({ tests }) => tests.module() },
  'node:timers/promises': {
    create: ({ scope }) => ({
      setTimeout: (ms: number, value?: unknown, { signal }: { signal?: AbortSignal } = {}) =>
        new Promise((resolve, reject) => {
          signal?.throwIfAborted();
          const timer = scope.setTimeout(() => resolve(value), ms);
          signal?.addEventListener(
            'abort',
            () => (timer.stop(), reject(new DOMException('The operation was aborted', 'AbortError'))),
          );
        }),
    }),
  },
};

/** Official features that would bypass the engine's stand-ins. */
const OFFICIAL_ONLY = ['InMemoryTransport', 'PerRequestHTTPServerTransport', 'Protocol', 'legacyStatelessFallback'];

function keyOf(specifier: string, generation: Generation | undefined): string {
  if (specifier === 'zod') return generation === 'v1' ? 'zod@3' : 'zod@4';
  if (specifier === 'zod/v3') return 'zod@3';
  if (specifier === 'zod/v4') return generation === 'v1' ? 'zod@4 in 3' : 'zod@4';
  if (specifier.startsWith(V1)) return specifier.replace(/(\/index)?\.js$/, '');
  return `node:${specifier}` in MODULES ? `node:${specifier}` : specifier;
}

export function moduleFor(specifier: string, generation: Generation | undefined, line?: number): Module {
  const key = keyOf(specifier, generation);
  if (Object.hasOwn(MODULES, key)) return MODULES[key] as Module;
  throw new SourceError(`The sandbox cannot offer '${specifier}'. ${adviceFor(specifier)}`, line);
}

function adviceFor(specifier: string): string {
  if (specifier.startsWith('.')) return 'It runs one file, so paste that code into this one.';
  if (/express|hono|fastify/.test(specifier)) {
    return 'Export createServer() and the workbook serves it over HTTP, or mount it with node:http.';
  }
  const offered = Object.keys(MODULES).filter((key) => key.startsWith('node:'));
  return `It has the MCP server SDKs, zod, and ${offered.join(', ')}. Replace this import with data kept in the file.`;
}

export function generationOf(imports: Import[]): Generation | undefined {
  const sdk = imports.filter(({ specifier }) => specifier.startsWith('@modelcontextprotocol/'));
  const [v1, v2] = [true, false].map((old) => sdk.find(({ specifier }) => specifier.startsWith(V1) === old));
  if (v1 && v2) {
    const message = `This file mixes SDK generations: '${v1.specifier}' is v1 and '${v2.specifier}' is v2. Import from one of them only.`;
    throw new SourceError(message, Math.max(v1.line, v2.line));
  }
  return v1 ? 'v1' : v2 && 'v2';
}

export function librariesFor({ specifier, names, line }: Import, generation: Generation | undefined): LibraryName[] {
  const { needs = [], lighter = {} } = moduleFor(specifier, generation, line);
  const isLight = names.size > 0 && [...names.keys()].every((name) => Object.hasOwn(lighter, name));
  return isLight ? [...names.keys()].flatMap((name) => lighter[name] ?? []) : needs;
}

export function checkNames({ specifier, names }: Import, module: object, official: boolean): void {
  for (const [name, line] of names) {
    if (name !== '*' && name !== 'default' && !(name in module)) {
      throw new SourceError(
        `'${specifier}' has no export named ${name} here. Check the spelling and the module it comes from.`,
        line,
      );
    }
    if (!official && specifier === '@modelcontextprotocol/server' && OFFICIAL_ONLY.includes(name)) {
      throw new SourceError(
        `The workbook's engine cannot offer ${name}. Mount the server with createMcpHandler or serveStdio.`,
        line,
      );
    }
  }
}
