// Bundles the TypeScript and its libraries into the folder given. Cargo's build script calls this.
import { build } from 'esbuild';
import { locales } from 'zod';
import { readdirSync } from 'node:fs';
import { moduleFacts, nodeFacts } from './real-node.mjs';

const outdir = process.argv[2];
const RUNTIME = 'src/sandbox/runtime';
const PROCESS_SHIM = `./${RUNTIME}/libraries/process-shim.ts`;
const common = {
  bundle: true,
  minify: true,
  target: 'es2022',
  legalComments: 'none',
  logLevel: 'warning',
  charset: 'utf8',
};

/** Replaces the imports that match with a line of code. */
const replace = (filter, contents) => ({
  name: 'replace',
  setup(bundler) {
    const namespace = String(filter);
    bundler.onResolve({ filter }, ({ path }) => ({ path, namespace }));
    bundler.onLoad({ filter: /./, namespace }, () => ({ contents, resolveDir: '.' }));
  },
});

// zod's other languages would be 31 KB of every first download, so its index of them is swapped for English alone.
const OTHER_LOCALES = Object.keys(locales).filter((name) => name !== 'en');
const ENGLISH_ONLY = replace(
  /locales\/index\.js$/,
  `export { default as en } from './node_modules/zod/v4/locales/en.js';
  const lacking = () => { throw new Error("zod speaks only English here: that is the workbook's limit. An export has all locales."); };
  export { ${OTHER_LOCALES.map((name) => `lacking as ${name}`).join(', ')} };`,
);

const SDK2 = {
  alias: { '@modelcontextprotocol/server/_shims': `./${RUNTIME}/libraries/sdk2-shims.ts` },
  external: ['zod4', 'ajv'],
  plugins: [
    replace(/^zod(\/v4)?$/, "module.exports = require('zod4');"),
    replace(/^@hono\/node-server$/, 'export const getRequestListener = undefined;'),
  ],
};

// Node's module names lead to npm's ports of them. `node` holds those that the other libraries share.
const PORTS = {
  alias: {
    path: 'path-browserify',
    process: PROCESS_SHIM,
    querystring: 'querystring-es3',
    stream: 'readable-stream',
  },
  inject: [`./${RUNTIME}/libraries/process-global.ts`],
  define: { global: 'globalThis', 'process.env.NODE_DEBUG': 'false' },
};
const ON_NODE_LIBRARY = {
  ...PORTS,
  external: ['node', 'console'],
  plugins: [
    replace(/^buffer$/, "module.exports = require('node').bufferModule;"),
    replace(/^node-inspect-extracted$/, "module.exports = require('console').inspection;"),
    replace(/\/limits$/, "module.exports = require('node').limits;"),
  ],
};

// Libraries `require` one another by name at run time, so that each is downloaded once.
const LIBRARY_OPTIONS = {
  node: {
    ...PORTS,
    define: { ...PORTS.define, ...nodeFacts() },
    plugins: [replace(/^process\/$/, `module.exports = require('${PROCESS_SHIM}');`)],
  },
  console: { ...PORTS, define: { ...PORTS.define, ...nodeFacts(['console']) } },
  crypto: ON_NODE_LIBRARY,
  utilities: ON_NODE_LIBRARY,
  zod3: { alias: { zod: 'zod-v3' } },
  zod4: { plugins: [ENGLISH_ONLY] },
  sdk1: {
    alias: { zod: 'zod-v3' },
    external: ['zod3'],
    plugins: [
      replace(/^zod(\/v3)?$/, "module.exports = require('zod3').zod;"),
      replace(/^zod-to-json-schema$/, "module.exports = require('zod3');"),
      replace(/^node:process$/, 'export default {};'),
      replace(/locales\/index\.js$/, 'export {};'),
    ],
  },
  sdk2: SDK2,
  // Pyodide is told that it is in a module Worker, also under Node. It then needs nothing of the machine.
  python: {
    loader: { '.py': 'text' },
    external: ['node:*', 'ws'],
    inject: [`./${RUNTIME}/python/pack-fetch.ts`],
    define: {
      process: 'undefined',
      'globalThis.process': 'undefined',
      'globalThis.WorkerGlobalScope': 'Object',
      'globalThis.self': 'globalThis',
      'globalThis.importScripts': 'undefined',
      'import.meta.url': '"pack:/"',
    },
    logOverride: { 'direct-eval': 'silent' },
  },
  client2: {
    ...SDK2,
    alias: { '@modelcontextprotocol/client/_shims': `./${RUNTIME}/libraries/sdk2-shims.ts` },
  },
  hono: {
    external: ['sdk2'],
    plugins: [replace(/^@modelcontextprotocol\/server$/, "module.exports = require('sdk2').server;")],
  },
};

const libraries = readdirSync(`${RUNTIME}/libraries`)
  .filter((file) => !file.includes('-'))
  .map((file) => file.replace('.ts', ''));

await Promise.all([
  build({ ...common, format: 'cjs', entryPoints: { runtime: `${RUNTIME}/main.ts` }, outdir, define: moduleFacts() }),
  build({
    ...common,
    format: 'cjs',
    platform: 'node',
    entryPoints: { 'node-host': 'src/sandbox/hosts/node.ts' },
    outdir,
  }),
  ...libraries.map((name) =>
    build({
      ...common,
      format: 'cjs',
      entryPoints: [`${RUNTIME}/libraries/${name}.ts`],
      outdir,
      ...LIBRARY_OPTIONS[name],
    }),
  ),
]);
