// Type-checks the lessons' TypeScript and Python, solutions and right answers included, against the real SDKs.
// Arguments go to `mcp-workbook unpack`, so `--lesson SLUG` checks one lesson.
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, globSync, mkdirSync, mkdtempDisposableSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';

const PROGRAM = process.env.WORKBOOK_PROGRAM ?? 'target/release/mcp-workbook';
// By its path: the editor's TypeScript 6 also installs a `tsc`.
const TSC = resolve('node_modules/typescript/bin/tsc');
const OPTIONS = {
  strict: true,
  noEmit: true,
  skipLibCheck: true,
  target: 'es2025',
  module: 'preserve',
  moduleDetection: 'force',
  lib: ['es2025'],
  types: ['node'],
};
// The names under which package.json installs SDK v1 and its zod.
const V1_PATHS = {
  '@modelcontextprotocol/sdk/*': [resolve('node_modules/sdk-v1/dist/esm/*')],
  zod: [resolve('node_modules/zod-v3/index.d.ts')],
  'zod/*': [resolve('node_modules/zod-v3/*/index.d.ts')],
};
// Starters whose fault, which the learner is to mend, is also a type error.
const FAULTY_ON_PURPOSE = ['first-request/quote.ts', 'from-v1-to-v2/export.ts', 'from-v1-to-v2/zod3.ts'];

// Inside the checkout, so that imports find its node_modules.
mkdirSync('target', { recursive: true });
using folder = mkdtempDisposableSync(resolve('target/lesson-code-'));
execFileSync(PROGRAM, ['unpack', folder.path, ...process.argv.slice(2)], { stdio: 'inherit' });

const isChecked = (file) => !FAULTY_ON_PURPOSE.some((name) => file.endsWith(name));
const sdkOf = (file) => (/['"]@modelcontextprotocol\/sdk\//.test(readFileSync(file, 'utf8')) ? 'v1' : 'v2');
const checked = globSync(join(folder.path, '*/*.ts')).filter(isChecked);

for (const [sdk, files] of Map.groupBy(checked, sdkOf)) {
  const compilerOptions = { ...OPTIONS, paths: sdk === 'v1' ? V1_PATHS : {} };
  writeFileSync(join(folder.path, 'tsconfig.json'), JSON.stringify({ compilerOptions, files }));
  const isSound = spawnSync(TSC, { cwd: folder.path, stdio: 'inherit' }).status === 0;
  console.log(`${files.length} lesson files on SDK ${sdk}: ${isSound ? 'no type errors' : 'see above'}`);
  if (!isSound) process.exitCode = 1;
}

// mypy would take two files of one name for the same module, so each gets its lesson's name too.
const python = globSync(join(folder.path, '*/*.py')).map((file) => {
  const renamed = join(folder.path, relative(folder.path, file).slice(0, -3).replaceAll(/\W/g, '_') + '.py');
  copyFileSync(file, renamed);
  return renamed;
});
if (python.length > 0) {
  const options = ['--check-untyped-defs', '--no-error-summary', '--cache-dir', 'target/mypy-cache'];
  const isSound = spawnSync('target/python/bin/mypy', [...options, ...python], { stdio: 'inherit' }).status === 0;
  console.log(`${python.length} lesson files in Python: ${isSound ? 'no type errors' : 'see above'}`);
  if (!isSound) process.exitCode = 1;
}
