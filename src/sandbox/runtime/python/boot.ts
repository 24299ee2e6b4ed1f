// Starts Pyodide from the pack's files. scripts/pack-python.mjs does so to take a snapshot of the memory, and the
// sandbox to put that back. The snapshot fits only if both have laid out memory alike, so both start here.
import { loadPyodide } from 'pyodide';
import createModule from 'pyodide/pyodide.asm.mjs';
import type { FileSystem } from './files';

/** Emscripten's. */
export interface Module {
  FS: FileSystem;
  HEAPU8: Uint8Array;
  INITIAL_MEMORY?: number;
  growMemory(bytes: number): void;
  _dlopen(path: number, flags: number): number;
  _sbrk(increment: number): number;
  _PyRun_SimpleString(code: number): number;
  stringToNewUTF8(text: string): number;
  stackSave(): number;
  stackRestore(pointer: number): void;
}

/** The compiled Python modules, each with its file in the pack. */
export const EXTENSIONS = {
  'pydantic_core._pydantic_core': 'python-pydantic-core.wasm',
  'rpds.rpds': 'python-rpds.wasm',
};
const RTLD_NOW = 2;

/** Gives each one's address. Opening one again only looks it up, which is all that Python's `import` then has to do. */
function openExtensions(module: Module): string {
  const open = (name: string) => module._dlopen(module.stringToNewUTF8(`/lib/${name}.so`), RTLD_NOW);
  return Object.keys(EXTENSIONS).map(open).join();
}

/** `options` are Pyodide's. `adapt` may change Emscripten's settings, which then become the module. */
export async function boot(
  files: Map<string, ArrayBuffer>,
  options: object,
  snapshotReady?: Promise<void>,
  adapt?: (settings: object) => void,
) {
  const bytesOf = (name: string) => new Uint8Array(files.get(name) as ArrayBuffer);
  let module = {} as Module;
  let addresses = '';
  // A snapshot holds no Wasm code, so the extensions are linked before Python has used any memory.
  const onRuntimeInitialized = () => {
    module.FS.writeFile('/lib/packages.zip', bytesOf('python-packages.zip'));
    for (const [name, file] of Object.entries(EXTENSIONS)) module.FS.writeFile(`/lib/${name}.so`, bytesOf(file));
    addresses = openExtensions(module);
    // Pyodide asks for the snapshot's size here, but its build of Emscripten does not read that.
    if (module.INITIAL_MEMORY) module.growMemory(module.INITIAL_MEMORY);
  };
  const pyodide = await loadPyodide({
    ...options,
    // These would otherwise come from the machine, or from chance.
    env: { LANG: 'C.UTF-8', PYTHONHASHSEED: '0' },
    _sysExecutable: 'python',
    jsglobals: Object.create(null),
    async createPyodideModule(settings) {
      adapt?.(settings);
      module = settings as unknown as Module;
      await Promise.all([createModule(Object.assign(settings, { onRuntimeInitialized })), snapshotReady]);
      return module as never;
    },
  });
  // This reads the snapshot's own record of the addresses.
  if (openExtensions(module) !== addresses) throw new Error("Python's snapshot does not fit this interpreter.");
  return { pyodide, module };
}
