// Adds the page's scripts and styles to the Wasm that Trunk has left in target/app.
import { readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { gatherDeclarations } from './gather-declarations.mjs';

const BROWSER = 'src/ui/browser';
const common = { minify: true, outdir: 'target/app', target: 'es2022', legalComments: 'none', logLevel: 'warning' };

const declarations = JSON.stringify(gatherDeclarations());
writeFileSync('target/app/types.json', declarations);

const PYTHON_PACK = 'target/python-pack';
const packSizes = readdirSync(PYTHON_PACK).map((name) => [name, statSync(`${PYTHON_PACK}/${name}`).size]);

await Promise.all([
  build({
    ...common,
    format: 'esm',
    entryPoints: [`${BROWSER}/python-download.ts`],
    define: { PYTHON_PACK: JSON.stringify(Object.fromEntries(packSizes)) },
  }),
  build({
    ...common,
    bundle: true,
    format: 'iife',
    entryPoints: { 'types-worker': `${BROWSER}/types/worker.ts` },
    define: { DECLARATION_BYTES: String(Buffer.byteLength(declarations)) },
  }),
  build({
    ...common,
    bundle: true,
    format: 'esm',
    entryNames: '[name]',
    loader: { '.svg': 'copy' },
    entryPoints: [`${BROWSER}/boot.ts`, 'public/style.css', 'public/icon.svg'],
  }),
  build({ ...common, bundle: true, format: 'esm', splitting: true, entryPoints: [`${BROWSER}/editor.ts`] }),
  build({ ...common, bundle: true, format: 'iife', entryPoints: [`${BROWSER}/service-worker.ts`] }),
  build({
    ...common,
    bundle: true,
    format: 'esm',
    allowOverwrite: true,
    // wasm-bindgen names a module once for each function that it imports from there.
    logOverride: { 'duplicate-object-key': 'silent' },
    entryPoints: ['target/app/page.js'],
  }),
]);
// The loader of the packs is inside page.js now.
rmSync('target/app/__wasm_split.js', { force: true });
