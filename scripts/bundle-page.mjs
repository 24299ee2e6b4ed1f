// Adds the page's scripts and styles to the Wasm that Trunk has left in target/app.
import { rmSync } from 'node:fs';
import { build } from 'esbuild';

const BROWSER = 'src/ui/browser';
const common = { minify: true, outdir: 'target/app', target: 'es2022', legalComments: 'none', logLevel: 'warning' };

await Promise.all([
  build({
    ...common,
    bundle: true,
    format: 'esm',
    entryNames: '[name]',
    loader: { '.svg': 'copy' },
    entryPoints: [`${BROWSER}/boot.ts`, `${BROWSER}/editor.ts`, 'public/style.css', 'public/icon.svg'],
  }),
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
