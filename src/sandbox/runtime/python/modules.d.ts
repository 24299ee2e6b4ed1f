declare module '*.py' {
  const text: string;
  export default text;
}

declare module 'pyodide/pyodide.asm.mjs' {
  export default function createModule(settings: object): Promise<import('./interpreter').Module>;
}

declare module 'pyodide/pyodide-lock.json' {
  const lockFile: { info: object };
  export default lockFile;
}
