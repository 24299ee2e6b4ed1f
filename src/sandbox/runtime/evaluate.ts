// Runs one compiled file among a program's globals.
import type { Compiled } from './compiler/compile';
import type { Getters, Linker } from './compiler/link';
import { SourceError, sourceUrl } from './failure';
import { Needs } from './libraries';
import { isBuiltin } from './modules/builtins';
import type { Surroundings } from './modules/module';
import { checkNames, resolve } from './modules/resolve';
import { Program } from './program';

/** What a file leaves behind as it runs. To CommonJS code it is `module`. */
export interface Evaluation {
  exports: Record<string, unknown>;
  /** Its top-level variables. */
  variables: Record<string, unknown>;
}

export async function evaluate(surroundings: Surroundings, role: string, file: Compiled, evaluation: Evaluation) {
  const { program, globals } = surroundings;
  const loaded = new Map<string, object>();
  const lineOf = (specifier: string) => file.imports.find((one) => one.specifier === specifier)?.line;

  function require(specifier: string): object {
    try {
      if (!loaded.has(specifier)) loaded.set(specifier, resolve(specifier, surroundings, lineOf(specifier)));
      return loaded.get(specifier) as object;
    } catch (thrown) {
      if (!(thrown instanceof Needs && program.mounts.settled)) throw thrown;
      throw new SourceError(
        `The workbook must see '${specifier}' before the file runs: that is its limit. Import it at the top.`,
      );
    }
  }

  /** Node's own modules are CommonJS, so each is also its own default export. */
  function namespaceOf(specifier: string): object {
    const module = require(specifier);
    const isPackage = !isBuiltin(specifier);
    return isPackage
      ? module
      : new Proxy(module, {
          has: (target, key) => key === 'default' || key in target,
          get: (target, key) => (key === 'default' ? target : Reflect.get(target, key)),
        });
  }

  for (const one of file.imports) if (!one.isCall) checkNames(one, namespaceOf(one.specifier), program);

  const dirname = program.file.replace(/\/[^/]*$/, '') || '/';
  const url = `file://${program.file.split('/').map(encodeURIComponent).join('/')}`;
  const linker: Linker = {
    meta: { url, dirname, filename: program.file, main: role === 'main' },
    import: namespaceOf,
    importLater: async (specifier) => namespaceOf(specifier),
    export: defineGetters,
    declare: (getters) => defineGetters(evaluation.variables, getters),
  };
  const commonJs = {
    require: Object.assign(require, { main: evaluation }),
    module: evaluation,
    __dirname: dirname,
    __filename: program.file,
  };
  const given = { __link: linker, exports: evaluation.exports, ...commonJs };

  // `with` makes what the file puts on `globalThis` a variable. The inner function lets it declare any name.
  const head = `(function (__globals, ${Object.keys(given).join()}) { with (__globals) return async function () {`;
  const wrapper = toFunction(`${head}${file.code}\n} })\n//# sourceURL=${sourceUrl(program.handle, role)}`);
  await wrapper(globals, ...Object.values(given))();
}

/** The compiler has parsed the file already, so a syntax error here is about the age of this JavaScript engine. */
function toFunction(code: string): (...given: unknown[]) => () => Promise<void> {
  try {
    // oxlint-disable-next-line no-eval -- running the learner's code is what the sandbox is for
    return (0, eval)(code);
  } catch (thrown) {
    if (!(thrown instanceof SyntaxError)) throw thrown;
    const engine = Program.host ? 'Node' : 'browser';
    throw new SourceError(
      `This ${engine} is too old for some of the file's syntax, such as \`using\` (${thrown.message}). The workbook ` +
        `does not rewrite syntax: that is its limit. Use a newer ${engine}, or run the file with \`npx tsx\`.`,
    );
  }
}

/** A variable that the file has not reached yet reads as undefined. */
function defineGetters(target: object, getters: Getters): void {
  for (const [name, read] of Object.entries(getters)) {
    const get = () => {
      try {
        return read();
      } catch {
        return undefined;
      }
    };
    Object.defineProperty(target, name, { get, enumerable: true, configurable: true });
  }
}
