// Makes the Python pack in the folder given, from the wheels in the second folder and from src/sandbox/python.
import { copyFileSync, globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadPyodide } from 'pyodide';

const [out, wheels] = process.argv.slice(2);
const { FS, runPython } = await loadPyodide({ env: { PYTHONHASHSEED: '0' } });

function copyIn(folder, pattern, target) {
  for (const name of globSync(pattern, { cwd: folder })) {
    FS.mkdirTree(dirname(`${target}/${name}`));
    FS.writeFile(`${target}/${name}`, readFileSync(join(folder, name)));
  }
}

copyIn(wheels, '*.whl', '/wheels');
copyIn('src/sandbox/python', '**/*.py', '/packages');
FS.mkdir('/out');
runPython(readFileSync('scripts/pack_python.py', 'utf8'));

mkdirSync(out, { recursive: true });
copyFileSync('node_modules/pyodide/pyodide.asm.wasm', join(out, 'python.wasm'));
for (const name of ['python-stdlib.zip', 'python-packages.zip'])
  writeFileSync(join(out, name), FS.readFile(`/out/${name}`));
