// Type-checks the lessons' TypeScript, solutions and right answers included, against the real SDKs.
// Arguments go to `mcp-workbook unpack`, so `--lesson SLUG` checks one lesson.
import { execFileSync } from 'node:child_process';
import { globSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import ts from 'typescript';

const PROGRAM = process.env.WORKBOOK_PROGRAM ?? 'target/release/mcp-workbook';
const OPTIONS = {
  strict: true,
  noEmit: true,
  skipLibCheck: true,
  target: ts.ScriptTarget.ES2024,
  module: ts.ModuleKind.Preserve,
  moduleDetection: ts.ModuleDetectionKind.Force,
  lib: ['lib.es2024.d.ts'],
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

const usesV1 = (file) =>
  ts
    .preProcessFile(readFileSync(file, 'utf8'))
    .importedFiles.some(({ fileName }) => fileName.startsWith('@modelcontextprotocol/sdk/'));

// Inside the checkout, so that imports find its node_modules.
mkdirSync('target', { recursive: true });
const folder = mkdtempSync(resolve('target/lesson-code-'));
try {
  execFileSync(PROGRAM, ['unpack', folder, ...process.argv.slice(2)], { stdio: 'inherit' });
  const files = globSync(join(folder, '*/*.ts')).filter(
    (file) => !FAULTY_ON_PURPOSE.some((name) => file.endsWith(name)),
  );
  const { v1 = [], v2 = [] } = Object.groupBy(files, (file) => (usesV1(file) ? 'v1' : 'v2'));
  const problems = [ts.createProgram(v1, { ...OPTIONS, paths: V1_PATHS }), ts.createProgram(v2, OPTIONS)].flatMap(
    (program) => ts.getPreEmitDiagnostics(program),
  );
  const host = {
    getCanonicalFileName: (file) => file,
    getCurrentDirectory: () => folder,
    getNewLine: () => '\n',
  };
  console.log(`${ts.formatDiagnostics(problems, host)}${files.length} lesson files, ${problems.length} type errors`);
  process.exitCode = problems.length > 0 ? 1 : 0;
} finally {
  rmSync(folder, { recursive: true });
}
