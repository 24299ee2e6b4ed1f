// Bundles the TypeScript and its libraries into the folder given. Cargo's build script calls this.
import { parse } from 'acorn';
import { build } from 'esbuild';
import { readdirSync, readFileSync } from 'node:fs';

const outdir = process.argv[2];
const RUNTIME = 'src/sandbox/runtime';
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

const ENGLISH_ONLY = replace(
  /locales\/index\.js$/,
  "export { default as en } from './node_modules/zod/v4/locales/en.js';",
);

/** Leaves out the exports of zod that `runtime/load.ts` fetches `zod4whole` for. */
const WITHOUT_RARE_PARTS = {
  name: 'without-rare-parts',
  setup(bundler) {
    bundler.onLoad({ filter: /zod\/v4\/classic\/external\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8')
        .replace(/^export (\* as core|\{ fromJSONSchema \}) .*/gm, '')
        .replace(/ (compile|withParser|ZodCompile\w+|util),/g, ''),
    }));
  },
};

/** The SDK builds all of its schemas as it loads. Marked as pure, those that an export does not use fall away. */
const ONLY_WHAT_IS_USED = {
  name: 'only-what-is-used',
  setup(bundler) {
    bundler.onLoad({ filter: /@modelcontextprotocol.*\.mjs$/ }, ({ path }) => {
      const text = readFileSync(path, 'utf8');
      const textOf = ({ start, end }) => text.slice(start, end);
      const pure = ({ id, init }) =>
        init ? `${textOf(id)} = /* @__PURE__ */ (() => (${textOf(init)}))()` : textOf(id);
      const declarations = parse(text, { ecmaVersion: 'latest', sourceType: 'module' })
        .body.filter(({ type }) => type.endsWith('Declaration'))
        .map((node) => (node.declarations ? `${node.kind} ${node.declarations.map(pure)};` : textOf(node)));
      return { contents: declarations.join('\n') };
    });
  },
};

const SDK2 = {
  alias: { '@modelcontextprotocol/server/_shims': `./${RUNTIME}/libraries/sdk2-shims.ts` },
  external: ['zod4', 'ajv'],
  plugins: [
    replace(/^zod(\/v4)?$/, "module.exports = require('zod4');"),
    replace(/^@hono\/node-server$/, 'export const getRequestListener = undefined;'),
  ],
};

// Libraries `require` one another by name at run time, so that each zod is downloaded once.
const LIBRARY_OPTIONS = {
  assert: {
    define: { 'process.env.NODE_DEBUG': 'false', global: 'globalThis' },
    banner: { js: 'var process = { env: {}, emitWarning() {} };' },
  },
  zod3: { alias: { zod: 'zod-v3' } },
  zod4: { plugins: [ENGLISH_ONLY, WITHOUT_RARE_PARTS] },
  zod4whole: { plugins: [ENGLISH_ONLY] },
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
  asking: { ...SDK2, plugins: [...SDK2.plugins, ONLY_WHAT_IS_USED] },
};

const libraries = readdirSync(`${RUNTIME}/libraries`)
  .filter((file) => !file.includes('-'))
  .map((file) => file.replace('.ts', ''));

await Promise.all([
  build({ ...common, format: 'cjs', entryPoints: { runtime: `${RUNTIME}/main.ts` }, outdir }),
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
