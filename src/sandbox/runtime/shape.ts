// Tells an export how a file starts, from what running it showed.
import { library } from './libraries';
import { type Program, programOf } from './program';
import { fetcherOf } from './sdk/mounts';

/** `project/shape.rs` explains each field. */
export function describeShape(message: { program: number; text: string }) {
  const program = programOf(message.program);
  const { mounts } = program;
  const { compile, redirectImports } = library('compiler');
  const { isModule, isCommonJs, words } = compile(message.text);
  const mounting = ['@modelcontextprotocol/server', '@modelcontextprotocol/server/stdio'];
  return {
    zod: program.zod,
    isModule,
    isCommonJs,
    stdio: stdioOf(program),
    http: httpOf(program),
    mentionsListen: words.includes('listen'),
    makesServer: mounts.factory !== undefined || mounts.servers.length > 0,
    handsOverFactory: (mounts.stdio ?? mounts.handler) !== undefined,
    factory: mounts.factory && { variable: variableOf(program, mounts.factory) },
    server: variableOf(program, mounts.servers.at(-1)),
    startedLate: mounts.startedLate === true,
    redirected: redirectImports(message.text, mounting, './mounts.ts'),
  };
}

function stdioOf({ mounts, generation }: Program) {
  if (mounts.stdio) return 'serveStdio';
  if (mounts.connected) return 'connect';
  return mounts.readsStdin && !generation ? 'raw' : undefined;
}

function httpOf(program: Program) {
  const { listener, listenHost, nodeHandler, handler } = program.mounts;
  const fetcher = fetcherOf(program);
  if (listener) return { kind: 'listens', host: listenHost };
  if (fetcher && fetcher !== handler?.made) return { kind: 'fetch', variable: variableOf(program, fetcher) };
  if (nodeHandler && !fetcher) return { kind: 'nodeHandler', variable: variableOf(program, nodeHandler.made) };
  return handler && { kind: 'handler', variable: variableOf(program, handler.made) };
}

/** The export or the top-level variable that holds a value. */
function variableOf({ module: { exports, variables } }: Program, value: unknown) {
  const nameIn = (table: object) =>
    Object.entries(table).find(([, held]) => value !== undefined && held === value)?.[0];
  const name = nameIn(exports) ?? nameIn(variables);
  return name && { name, isExported: exports[name] === value };
}
