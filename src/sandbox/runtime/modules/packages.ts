// The npm packages that a file may import: the SDKs, zod, jose and Hono.
import { library, libraryIfInstalled, ownCopyOf } from '../libraries';
import { notedMountings, watchedNodeModule, watchedWebHelpers } from '../sdk/watched';
import type { Module, Surroundings } from './module';

export const V1 = '@modelcontextprotocol/sdk/';
const official1 = (name: keyof ReturnType<typeof library<'sdk1'>>): Module => ({
  needs: ['sdk1'],
  create: () => library('sdk1')[name],
});

export const CLIENT = '@modelcontextprotocol/client';

function own<Name extends 'client2' | 'hono' | 'jose'>(name: Name, { copies, globals }: Surroundings) {
  return (copies[name] ??= ownCopyOf(name, globals.globalThis as typeof globalThis)) as ReturnType<
    typeof library<Name>
  >;
}

const ofHono = (name: keyof ReturnType<typeof library<'hono'>>): Module => ({
  needs: ['hono'],
  create: (surroundings) => own('hono', surroundings)[name],
});

export const PACKAGES: Record<string, Module> = {
  '@modelcontextprotocol/server': {
    needs: ['sdk2'],
    standIns: ['McpServer', 'Server'],
    withValidator: ['fromJsonSchema', '*'],
    create({ program, parts, inMemory, isScript }) {
      const { McpServer, Server, WebStandardStreamableHTTPServerTransport } = parts;
      const official = libraryIfInstalled('sdk2')?.server;
      const { createMcpHandler } = notedMountings(program, parts);
      return {
        ...official,
        ...(official && watchedWebHelpers(program)),
        ...(official && { InMemoryTransport: inMemory.watchedTransport(official.InMemoryTransport) }),
        McpServer,
        Server,
        WebStandardStreamableHTTPServerTransport,
        createMcpHandler(...args: Parameters<typeof createMcpHandler>) {
          const handler = createMcpHandler(...args);
          if (isScript) inMemory.watchHandler(handler);
          return handler;
        },
      };
    },
  },
  '@modelcontextprotocol/server/stdio': {
    create: ({ program, parts }) => ({
      serveStdio: notedMountings(program, parts).serveStdio,
      StdioServerTransport: parts.StdioServerTransport,
    }),
  },
  '@modelcontextprotocol/server/ext/tasks': { needs: ['sdk2'], create: () => library('sdk2').tasks },
  '@modelcontextprotocol/server/validators/ajv': { needs: ['ajv'], create: () => library('ajv') },
  '@modelcontextprotocol/server/validators/cf-worker': { needs: ['cfworker'], create: () => library('cfworker') },
  '@modelcontextprotocol/node': {
    needs: ['sdk2', 'node'],
    create: ({ program, parts }) => watchedNodeModule(program, parts.WebStandardStreamableHTTPServerTransport),
  },
  [CLIENT]: {
    needs: ['client2'],
    create(surroundings) {
      const { client } = own('client2', surroundings);
      return { ...client, InMemoryTransport: surroundings.inMemory.watchedTransport(client.InMemoryTransport) };
    },
  },
  [`${CLIENT}/ext/tasks`]: { needs: ['client2'], create: (surroundings) => own('client2', surroundings).tasks },
  [`${V1}server/mcp`]: {
    needs: ['sdk1'],
    standIns: ['McpServer'],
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
  [`${V1}inMemory`]: {
    needs: ['sdk1'],
    create: ({ inMemory }) => ({
      InMemoryTransport: inMemory.watchedTransport(library('sdk1').inMemory.InMemoryTransport),
    }),
  },

  [`${V1}validation/ajv`]: { needs: ['ajv'], create: () => library('ajv') },
  [`${V1}validation/cfworker`]: { needs: ['cfworker'], create: () => library('cfworker') },

  '@modelcontextprotocol/hono': ofHono('adapter'),
  '@hono/node-server': { needs: ['node'], create: ({ program }) => library('node').honoNodeServer(program) },
  hono: ofHono('core'),
  'hono/body-limit': ofHono('bodyLimit'),
  'hono/cors': ofHono('cors'),
  'hono/factory': ofHono('factory'),
  'hono/http-exception': ofHono('httpException'),
  'hono/streaming': ofHono('streaming'),
  jose: { needs: ['jose'], create: (surroundings) => own('jose', surroundings) },

  'zod@3': { needs: ['zod3'], create: () => library('zod3').zod },
  'zod@4': { needs: ['zod4'], create: () => library('zod4') },
  'zod@4 in 3': { needs: ['sdk1'], create: () => ({ ...library('sdk1').zod4, default: library('sdk1').zod4 }) },
};

/** The key in `PACKAGES` for a specifier. zod 3.25 has an early zod 4 inside it. */
export function packageKey(specifier: string, zod: 3 | 4): string {
  if (specifier === 'zod') return `zod@${zod}`;
  if (specifier === 'zod/v3') return 'zod@3';
  if (specifier === 'zod/v4') return zod === 3 ? 'zod@4 in 3' : 'zod@4';
  return specifier.startsWith(V1) ? specifier.replace(/(\/index)?\.js$/, '') : specifier;
}
