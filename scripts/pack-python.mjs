// Makes the Python pack in the folder given, from the wheels in the second folder and from src/sandbox/python.
import { globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { loadPyodide } from 'pyodide';
import { boot, EXTENSIONS } from '../src/sandbox/runtime/python/boot.ts';

const [out, wheels] = process.argv.slice(2);
// Python's start reads the time zone, and this machine's must not become every learner's.
process.env.TZ = 'UTC';

/** The packages as one zip, and their compiled modules. */
async function joinPackages() {
  const { FS, runPython } = await loadPyodide();
  const copyIn = (folder, pattern, target) => {
    for (const name of globSync(pattern, { cwd: folder })) {
      FS.mkdirTree(dirname(`${target}/${name}`));
      FS.writeFile(`${target}/${name}`, readFileSync(join(folder, name)));
    }
  };
  copyIn(wheels, '*.whl', '/wheels');
  copyIn('src/sandbox/python', '**/*.py', '/packages');
  FS.mkdir('/out');
  runPython(readFileSync('scripts/pack_python.py', 'utf8'));
  const extensions = Object.entries(EXTENSIONS).map(([name, file]) => [file, FS.readFile(`/out/${name}`)]);
  return [['python-packages.zip', FS.readFile('/out/packages.zip')], ...extensions];
}

/** What is left in it would be downloaded for nothing. */
function clearUnusedMemory(module, files) {
  const heap = Buffer.from(module.HEAPU8.buffer);
  // The linker keeps a copy of each extension's file for other threads, and there are none.
  for (const bytes of Object.values(EXTENSIONS).map((file) => files.get(file))) {
    const start = heap.indexOf(bytes);
    heap.fill(0, start, start + bytes.length);
  }
  // `calloc` hands out each free block cleared, until it has to take new memory.
  const end = module._sbrk(0);
  const blocks = [];
  for (let size = 1 << 20; size >= 8; size >>= 1) {
    do blocks.push(module._calloc(size, 1));
    while (blocks.at(-1) + size < end);
    module._free(blocks.pop());
  }
  for (const block of blocks) module._free(block);
}

/** The interpreter's memory, once the SDK has been imported and used. */
async function takeSnapshot(files) {
  const { pyodide, module } = await boot(files, { _makeSnapshot: true });
  const functions = module.wasmTable.length;
  const code = "import sys; sys.path.append('/lib/packages.zip'); import workbook.prepare; workbook.prepare.prepare()";
  // By the C API, which leaves no object in the snapshot that JavaScript would have to hold.
  if (module._PyRun_SimpleString(module.stringToNewUTF8(code)) !== 0) throw new Error('Python did not start.');
  if (module.wasmTable.length !== functions) throw new Error('Python has linked a module that is not in EXTENSIONS.');
  clearUnusedMemory(module, files);
  return pyodide.makeMemorySnapshot();
}

const files = new Map([
  ['python.wasm', readFileSync('node_modules/pyodide/pyodide.asm.wasm')],
  ['python-stdlib.zip', readFileSync('node_modules/pyodide/python_stdlib.zip')],
  ...(await joinPackages()),
]);
// Compressed here, since a web server would not know to. Its name keeps one from decompressing it on the way.
files.set('python-memory.bin', gzipSync(await takeSnapshot(files), { level: 9 }));

rmSync(out, { recursive: true, force: true });
mkdirSync(out, { recursive: true });
for (const [name, bytes] of files) writeFileSync(join(out, name), bytes);
