// Starts Pyodide from the pack's bytes, and gives the few parts of it that the runtime uses.
import { loadPyodide } from 'pyodide';
import createModule from 'pyodide/pyodide.asm.mjs';
import lockFile from 'pyodide/pyodide-lock.json';
import unpack from '../../python/unpack.py';
import type { FileSystem } from './files';
import { packFiles } from './pack-fetch';

type Import = (...args: number[]) => number;
type Imports = Record<'env' | 'wasi_snapshot_preview1', Record<string, Import>>;

/** Emscripten's. */
export interface Module {
  FS: FileSystem;
  HEAPU8: Uint8Array;
  _sbrk(increment: number): number;
  _PyRun_SimpleString(code: number): number;
  stringToNewUTF8(text: string): number;
  stackSave(): number;
  stackRestore(pointer: number): void;
}

/** Does `act`, or gives what it gave when the same step was tried before. */
export type Recall = <Value>(act: () => Value) => Value;

/** The time and chance are all that can differ between two tries of a step, so they pass through `recall`. */
function recallTimeAndChance({ env, wasi_snapshot_preview1: wasi }: Imports, heap: () => Uint8Array, recall: Recall) {
  const wrap = (table: Record<string, Import>, name: string, wrapper: (real: Import, ...args: number[]) => number) => {
    const real = table[name] as Import;
    table[name] = Object.assign((...args: number[]) => wrapper(real, ...args), real);
  };
  const filling = (real: Import, args: number[], start: number, length: number) => {
    const [status, bytes] = recall(() => [real(...args), heap().slice(start, start + length)] as const);
    heap().set(bytes, start);
    return status;
  };
  for (const clock of ['emscripten_date_now', 'emscripten_get_now']) wrap(env, clock, (real) => recall(real));
  wrap(wasi, 'clock_time_get', (real, ...args) => filling(real, args, Number(args[2]) >>> 0, 8));
  wrap(wasi, 'random_get', (real, ...args) => filling(real, args, Number(args[0]) >>> 0, Number(args[1])));
}

/** `files` are those of the pack, by name. */
export async function startInterpreter(files: Map<string, ArrayBuffer>, recall: Recall): Promise<Module> {
  let module: Module | undefined;
  packFiles.set('pyodide.asm.wasm', files.get('python.wasm'));
  packFiles.set('python_stdlib.zip', files.get('python-stdlib.zip'));
  const pyodide = await loadPyodide({
    indexURL: 'pack:/',
    lockFileContents: { info: lockFile.info, packages: {} } as never,
    jsglobals: Object.create(null),
    async createPyodideModule(settings) {
      const { instantiateWasm } = settings as unknown as { instantiateWasm(imports: Imports, done: unknown): unknown };
      const watched = (imports: Imports, done: unknown) => {
        recallTimeAndChance(imports, () => (settings as unknown as Module).HEAPU8, recall);
        return instantiateWasm(imports, done);
      };
      module = await createModule(Object.assign(settings, { instantiateWasm: watched }));
      return module as never;
    },
  });
  packFiles.clear();
  pyodide.FS.writeFile('/lib/packages.zip', new Uint8Array(files.get('python-packages.zip') as ArrayBuffer));
  const started = module as Module;
  // By the C API, which leaves no proxy whose finalizer could later touch another program's memory.
  const code = `${unpack}\nimport workbook.prepare\nworkbook.prepare.prepare()`;
  if (started._PyRun_SimpleString(started.stringToNewUTF8(code)) !== 0) throw new Error('Python did not start.');
  return started;
}
