declare module 'pyodide/pyodide.asm.mjs' {
  export default function createModule(settings: object): Promise<import('./boot').Module>;
}

declare module 'pyodide/pyodide-lock.json' {
  const lockFile: { info: object };
  export default lockFile;
}
