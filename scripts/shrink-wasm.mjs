// Optimises the page's Wasm for size, together with its JavaScript glue. Both count against the first download.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const [GLUE, WASM, ROOTS] = ['target/app/page.js', 'target/app/page_bg.wasm', 'target/wasm-roots.json'];
const FEATURES = '--enable-bulk-memory --enable-nontrapping-float-to-int --enable-reference-types --enable-multivalue';
// Similar functions stay apart and lie side by side, because brotli shrinks them better than merging does.
const PASSES = `--low-memory-unused --zero-filled-memory -ocimfs 20 --skip-pass=merge-similar-functions
  -Oz --flatten --rereloop -Oz --gufa -Oz --reorder-functions-by-name
  --strip-producers --strip-target-features --minify-imports-and-exports-and-modules`;
/** Leptos links a streams library that the page never calls, but whose exports would keep it alive. */
const UNUSED_EXPORT = /intounderlying/;

const binaryen = (tool, flags) =>
  execFileSync(tool, [WASM, '-o', WASM, ...`${FEATURES} ${flags}`.split(/\s+/)], { encoding: 'utf8' });

const exported = WebAssembly.Module.exports(new WebAssembly.Module(readFileSync(WASM))).map(({ name }) => name);
const roots = exported.filter((name) => !UNUSED_EXPORT.test(name)).map((name) => ({ name, export: name, root: true }));
writeFileSync(ROOTS, JSON.stringify(roots));
binaryen('wasm-metadce', `--debuginfo --graph-file ${ROOTS}`);

const renamings = binaryen('wasm-opt', PASSES).matchAll(/^(\S+) => (\S+)$/gm);
const shortNames = Object.fromEntries([...renamings].map(([, long, short]) => [long, short]));
// The import module is renamed too, and is not in the list.
writeFileSync(GLUE, readFileSync(GLUE, 'utf8').replace('"./page_bg.js":', 'a:'));
await build({
  stdin: { contents: `export { default } from './${GLUE}';`, resolveDir: '.' },
  outfile: GLUE,
  allowOverwrite: true,
  bundle: true,
  format: 'esm',
  minify: true,
  define: { 'Symbol.dispose': 'undefined' },
  mangleProps: new RegExp(`^(${Object.keys(shortNames).join('|')})$`),
  mangleCache: shortNames,
});
