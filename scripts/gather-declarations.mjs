// The declarations that the editor's type checker needs, by the paths under which it looks for them.
import ts from '@typescript/typescript6';
import { globSync } from 'node:fs';
import { dirname } from 'node:path';
import { LIB_FOLDER, OPTIONS, V1_FOLDER } from '../src/ui/browser/types/options.ts';

/** Each folder of the checker, and the real one behind it. The first that fits is taken. */
const FOLDERS = [
  [`${LIB_FOLDER}/`, `${dirname(ts.getDefaultLibFilePath({}))}/`],
  [`${V1_FOLDER}/node_modules/@modelcontextprotocol/sdk/`, 'node_modules/sdk-v1/'],
  [`${V1_FOLDER}/node_modules/zod/`, 'node_modules/zod-v3/'],
  ['/node_modules/@modelcontextprotocol/sdk/', 'node_modules/sdk-v1/'],
  ['/node_modules/', 'node_modules/'],
];

const v1Modules = globSync('{server/*,client/index,shared/*,validation/*,types,inMemory}.d.ts', {
  cwd: 'node_modules/sdk-v1/dist/esm',
})
  .filter((file) => !file.includes('express'))
  .map((file) => `@modelcontextprotocol/sdk/${file.replace('.d.ts', '.js')}`);
const ZOD = ['zod', 'zod/v3', 'zod/v4'];
const V2_MODULES = [
  'server',
  'server/stdio',
  'server/ext/tasks',
  'server/validators/ajv',
  'server/validators/cf-worker',
  'node',
  'client',
  'client/ext/tasks',
  'hono',
];
const HONO = ['', '/body-limit', '/cors', '/factory', '/http-exception', '/streaming'].map((path) => `hono${path}`);
const OTHERS = [...HONO, '@hono/node-server', 'jose'];
const IMPORTS = {
  '/all.ts': [...ZOD, ...OTHERS, ...v1Modules, ...V2_MODULES.map((name) => `@modelcontextprotocol/${name}`)],
  [`${V1_FOLDER}/all.ts`]: [...ZOD, ...OTHERS, ...v1Modules],
};

export function gatherDeclarations() {
  const files = {};
  function readFile(path) {
    if (path in IMPORTS) return IMPORTS[path].map((name) => `import '${name}';`).join('\n');
    const [folder, real] = FOLDERS.find(([start]) => path.startsWith(start)) ?? [];
    const text =
      /\.d\.[cm]?ts$|package\.json$/.test(path) && folder
        ? ts.sys.readFile(real + path.slice(folder.length))
        : undefined;
    if (text !== undefined) files[path] = text;
    return text;
  }
  // Whatever TypeScript reads for these imports is what it will look for in the page.
  ts.createProgram(Object.keys(IMPORTS), OPTIONS, {
    readFile,
    fileExists: (path) => readFile(path) !== undefined,
    getSourceFile(path, target) {
      const text = readFile(path);
      return text === undefined ? undefined : ts.createSourceFile(path, text, target);
    },
    getDefaultLibFileName: () => `${LIB_FOLDER}/lib.d.ts`,
    getCurrentDirectory: () => '/',
    getCanonicalFileName: (path) => path,
    getNewLine: () => '\n',
    useCaseSensitiveFileNames: () => true,
    writeFile() {},
  });
  return files;
}
