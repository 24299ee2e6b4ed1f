// The npm packages that a file may import: the SDKs and zod.
import { library, libraryIfInstalled } from '../libraries';
import { notedMountings, watchedNodeModule, watchedWebHelpers } from '../sdk/watched';
import type { Module } from './module';

export const V1 = '@modelcontextprotocol/sdk/';
const official1 = (name: keyof ReturnType<typeof library<'sdk1'>>): Module => ({
  needs: ['sdk1'],
  create: () => library('sdk1')[name],
});

export const PACKAGES: Record<string, Module> = {
  '@modelcontextprotocol/server': {
    needs: ['sdk2'],
    standIns: ['McpServer', 'Server'],
    withValidator: ['fromJsonSchema', '*'],
    create({ program, parts }) {
      const { McpServer, Server, WebStandardStreamableHTTPServerTransport } = parts;
      const official = libraryIfInstalled('sdk2')?.server;
      const { createMcpHandler } = notedMountings(program, parts);
      return {
        ...official,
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
  '@modelcontextprotocol/server/ext/tasks': { needs: ['sdk2'], create: () => library('sdk2').tasks },
  '@modelcontextprotocol/server/validators/ajv': { needs: ['ajv'], create: () => library('ajv') },
  '@modelcontextprotocol/server/validators/cf-worker': { needs: ['cfworker'], create: () => library('cfworker') },
  '@modelcontextprotocol/node': {
    needs: ['sdk2', 'node'],
    create: ({ program, parts }) => watchedNodeModule(program, parts.WebStandardStreamableHTTPServerTransport),
  },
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
  [`${V1}inMemory`]: { needs: ['sdk1'], create: ({ pairs }) => pairs.module() },

  [`${V1}validation/ajv`]: { needs: ['ajv'], create: () => library('ajv') },
  [`${V1}validation/cfworker`]: { needs: ['cfworker'], create: () => library('cfworker') },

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
