// Tells an export how a file starts, from what running it showed.
import { library } from './libraries';
import { importsHttp } from './modules/requirements';
import { type Program, programOf } from './program';
import type { DescribeShape, Held, OwnHttp, OwnStdio, Shape, Variable } from './protocol';
import { fetcherOf } from './sdk/mounts';

export function describeShape(message: DescribeShape): Shape {
  const program = programOf(message.program);
  const { mounts } = program;
  const { compile, redirectImports } = library('compiler');
  const facts = compile(message.text);
  const mounting = ['@modelcontextprotocol/server', '@modelcontextprotocol/server/stdio'];
  return {
    generation: program.generation,
    zod: program.zod,
    isModule: facts.isModule,
    isCommonJs: facts.isCommonJs,
    stdio: stdioOf(program),
    http: httpOf(program),
    importsHttp: importsHttp(facts),
    imports: facts.imports.map(({ specifier }) => specifier),
    makesServer: mounts.factory !== undefined || mounts.servers.length > 0,
    handsOverFactory: (mounts.stdio ?? mounts.handler) !== undefined,
    factory: mounts.factory && { variable: variableOf(program, mounts.factory) },
    server: variableOf(program, mounts.servers.at(-1)),
    startedLate: mounts.startedLate === true,
    redirected: redirectImports(message.text, mounting, './mounts.ts'),
  };
}

function stdioOf({ mounts, generation }: Program): OwnStdio | undefined {
  if (mounts.stdio) return 'serveStdio';
  if (mounts.connected) return 'connect';
  return mounts.readsStdin && !generation ? 'raw' : undefined;
}

function httpOf(program: Program): OwnHttp | undefined {
  const { listener, listenHost, nodeHandler, handler } = program.mounts;
  const fetcher = fetcherOf(program);
  const held = (value: unknown): Held => ({ variable: variableOf(program, value) });
  if (listener) return { listens: { host: listenHost ?? null } };
  if (fetcher && fetcher !== handler?.made) return { fetch: held(fetcher) };
  if (nodeHandler && !fetcher) return { nodeHandler: held(nodeHandler.made) };
  return handler && { handler: held(handler.made) };
}

/** The export or the top-level variable that holds a value. */
function variableOf({ module: { exports, variables } }: Program, value: unknown): Variable | undefined {
  const nameIn = (table: object) =>
    Object.entries(table).find(([, held]) => value !== undefined && held === value)?.[0];
  const name = nameIn(exports) ?? nameIn(variables);
  return name ? { name, isExported: exports[name] === value } : undefined;
}
