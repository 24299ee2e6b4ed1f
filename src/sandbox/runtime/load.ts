// Evaluates a file as a new program.
import { compile, importsOf, placeSyntaxError, type Source } from './compile';
import { SourceError, sourceUrl } from './failure';
import { demand, type LibraryName } from './libraries';
import { checkNames, generationOf, librariesFor, moduleFor, type Surroundings } from './modules';
import { TestRunner } from './node/test';
import { type Generation, Program, type ProgramOptions } from './program';
import { createScope } from './scope';
import { LinkedPairs } from './sdk/linked-pairs';
import { findEntry } from './sdk/mounts';
import { mountOfficially, officialParts } from './sdk/official';
import { standIns } from './sdk/stand-ins';

interface Load extends Omit<ProgramOptions, 'id'> {
  handle: number;
  source: Source;
  /** What a test gets when it imports './server'. */
  counterpart?: Source | null;
}

const COUNTERPART = /^\.\/server(\.[jt]s)?$/;
const PRINTS_MORE_THAN_TEXT = /\bconsole\b(?!\.\w+\(('[^'\n]*'|`[^`]*`)\))/;
const nextTask = () => new Promise((resolve) => setTimeout(resolve));

/** Loads a server, and says how it wants to be served. */
export async function loadServer(message: Load) {
  const { surroundings, evaluateMain } = prepare(message);
  const { program, parts } = surroundings;
  const { mounts } = program;
  const evaluate = async () => {
    const running = evaluateMain();
    running.catch((thrown) => mounts.settled && program.crash(thrown));
    // A raw server may never finish: `for await (const line of lines)`.
    await (program.generation ? running : Promise.race([running, nextTask()]));
    // Let a `main()` that nobody awaits reach its `connect`.
    if (!program.exports.createServer && !mounts.stdio && !mounts.connected) await nextTask();
    mounts.settled = true;
  };
  await evaluate();
  const entry = findEntry(program, evaluate);
  const ownHttp = mounts.http !== undefined;
  if (message.official) await mountOfficially(program, parts as ReturnType<typeof officialParts>, entry);
  return {
    generation: program.generation,
    factory: entry.factory && mounts.factories.push(entry.factory) - 1,
    connected: entry.connected,
    rejectsLegacy: mounts.stdio?.legacy === 'reject',
    ownHttp,
    readsStdin: program.stdin.listenerCount('data') > 0,
  };
}

/** Runs a client or a test to its end. */
export async function runScript(message: Load & { input: unknown }) {
  const { surroundings, evaluateMain } = prepare(message);
  const { program, tests, pairs } = surroundings;
  await evaluateMain();
  const { main } = program.exports;
  const returned: unknown = typeof main === 'function' ? await main(message.input) : undefined;
  return { returned, tests: await tests.run(), leftOpen: pairs.leftOpen };
}

/** Compiles a file and names the libraries that it will need. */
export function analyse({ source }: { source: Source }) {
  const compiled = compile(source);
  return { compiled, libraries: [...requirements([compiled], false).libraries] };
}

function requirements(codes: string[], official: boolean) {
  const imports = codes.flatMap(importsOf).filter(({ specifier }) => !COUNTERPART.test(specifier));
  const generation = generationOf(imports);
  const libraries = new Set<LibraryName>(imports.flatMap((one) => librariesFor(one, generation)));
  const mentions = (pattern: RegExp) => codes.some((code) => pattern.test(code));
  if (generation) libraries.add(generation === 'v1' ? 'zod3' : 'zod4');
  if (generation && official) libraries.add(generation === 'v1' ? 'sdk1' : 'sdk2').add('node');
  if (mentions(/\bBuffer\b|\bstdin\.on/)) libraries.add('node');
  if (mentions(/\b(fromJsonSchema|elicitInput)\b/)) libraries.add('ajv');
  if (mentions(PRINTS_MORE_THAN_TEXT)) libraries.add('inspect');
  if (generation !== 'v1' && mentions(/\b(compile|withParser|ZodCompile\w+|fromJSONSchema|core|util)\b/))
    libraries.add('zod4whole');
  return { generation, libraries };
}

function prepare({ handle, source, counterpart, ...options }: Load) {
  const main = compile(source);
  const other = counterpart ? compile(counterpart) : undefined;
  const { generation, libraries } = requirements(other ? [main, other] : [main], options.official);
  demand(libraries);

  const program = new Program({ ...options, id: handle });
  program.generation = generation;
  const scope = createScope(program);
  // The official stdio transport reads its input as a global Buffer.
  if (options.official && scope.Buffer) globalThis.Buffer ??= scope.Buffer;
  const parts =
    options.official && generation ? officialParts(program, generation, scope) : standIns(program, generation ?? 'v2');
  const surroundings = { program, scope, parts, tests: new TestRunner(), pairs: new LinkedPairs(program) };

  const evaluateMain = async () => {
    const provided =
      other === undefined ? undefined : await evaluateModule(surroundings, generation, 'counterpart', other, {});
    await evaluateModule(surroundings, generation, 'main', main, (program.exports = {}), provided);
  };
  return { surroundings, evaluateMain };
}

async function evaluateModule(
  surroundings: Surroundings,
  generation: Generation | undefined,
  name: string,
  code: string,
  exports: Record<string, unknown>,
  counterpart?: object,
) {
  const { program, scope } = surroundings;
  const modules = new Map<string, object>();
  const require = (specifier: string, line?: number) => {
    if (counterpart && COUNTERPART.test(specifier)) return counterpart;
    if (!modules.has(specifier)) modules.set(specifier, moduleFor(specifier, generation, line).create(surroundings));
    return modules.get(specifier) as object;
  };
  for (const one of importsOf(code)) checkNames(one, require(one.specifier, one.line), program.options.official);

  // The file stays on its own lines, and in a block of its own so that it may declare any name.
  const unexported = `;if (typeof createServer === 'function') exports.createServer ??= createServer;`;
  const wrapped = `(function (require, exports, ${Object.keys(scope).join(', ')}) { return async function () {${code}\n${unexported}} })\n//# sourceURL=${sourceUrl(program.options.id, name)}`;
  let body: (...args: unknown[]) => () => Promise<void>;
  try {
    // oxlint-disable-next-line no-eval -- running the learner's code is what the sandbox is for
    body = (0, eval)(wrapped);
  } catch (thrown) {
    throw thrown instanceof SyntaxError ? placeSyntaxError(code, thrown) : new SourceError(String(thrown));
  }
  await body(require, exports, ...Object.values(scope))();
  return exports;
}
