// Starts the interpreter from the pack's snapshot, in which the SDK has been imported.
import lockFile from 'pyodide/pyodide-lock.json';
import { boot, type Module } from './boot';
import type { Pack } from './pack';
import { packFiles } from './pack-fetch';

type Import = (...args: number[]) => number;
type Imports = Record<'env' | 'wasi_snapshot_preview1', Record<string, Import>>;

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

/** Gives the buffer at once, and fills it while the interpreter compiles. */
function decompress(gzipped: ArrayBuffer) {
  // A gzip file ends with the size of its content.
  const bytes = new Uint8Array(new DataView(gzipped).getUint32(gzipped.byteLength - 4, true));
  let length = 0;
  const write = (chunk: Uint8Array) => {
    bytes.set(chunk, length);
    length += chunk.length;
  };
  const content = new Response(gzipped).body?.pipeThrough(new DecompressionStream('gzip'));
  return { bytes, ready: content?.pipeTo(new WritableStream({ write })) };
}

export async function startInterpreter(pack: Pack, recall: Recall): Promise<Module> {
  packFiles.set('pyodide.asm.wasm', pack.get('python.wasm'));
  packFiles.set('python_stdlib.zip', pack.get('python-stdlib.zip'));
  const snapshot = decompress(pack.get('python-memory.bin') as ArrayBuffer);
  const options = {
    indexURL: 'pack:/',
    lockFileContents: { info: lockFile.info, packages: {} },
    _loadSnapshot: snapshot.bytes,
  };
  const { module } = await boot(pack, options, snapshot.ready, (settings) => {
    const { instantiateWasm } = settings as { instantiateWasm(imports: Imports, done: unknown): unknown };
    const watched = (imports: Imports, done: unknown) => {
      recallTimeAndChance(imports, () => (settings as Module).HEAPU8, recall);
      return instantiateWasm(imports, done);
    };
    Object.assign(settings, { instantiateWasm: watched });
  });
  packFiles.clear();
  return module;
}
