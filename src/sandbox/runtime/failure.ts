// Turns anything thrown into something Rust can show at a line.
import type { Failure } from './protocol';

/** A fault in the file as written, found before it runs. */
export class SourceError extends Error {
  // Libraries have their own copy of this class, so it is known by its name.
  override readonly name = 'SourceError';

  constructor(
    message: string,
    readonly line?: number,
    readonly kind?: Failure['kind'],
  ) {
    super(message);
  }
}

const IMPORTS: Record<string, string> = {
  z: "import { z } from 'zod';",
  serveStdio: "import { serveStdio } from '@modelcontextprotocol/server/stdio';",
  toNodeHandler: "import { toNodeHandler } from '@modelcontextprotocol/node';",
  McpServer: "import { McpServer } from '@modelcontextprotocol/server';",
};

export const sourceUrl = (program: number, module: string) => `workbook-${program}-${module}.js`;

/** The program and line of the innermost frame that lies in a program's main file. */
export function locate(thrown: unknown): { program: number; line: number } | undefined {
  const frame = /workbook-(\d+)-main\.js:(\d+)/.exec(String((thrown as Error | undefined)?.stack));
  return frame ? { program: Number(frame[1]), line: Number(frame[2]) } : undefined;
}

/** The failure as it stands. */
export function describe(thrown: unknown): Failure {
  const { name, message, line, kind } = Object(thrown) as Partial<SourceError>;
  const place = locate(thrown)?.line;
  if (name === 'SourceError') return { message: String(message), line: line ?? place, kind: kind ?? 'error' };
  return { message: String(message ?? thrown), line: place, kind: 'error' };
}

/** What goes on the wire, as the `error` of a reply. */
export function toRpcError(thrown: unknown) {
  const { code, data } = Object(thrown) as { code?: unknown; data?: unknown };
  return { code, data, message: describe(thrown).message };
}

/** The failure with advice, for the author. */
export function explain(thrown: unknown): Failure {
  const failure = describe(thrown);
  if (toRpcError(thrown).code === 'EAGAIN') {
    const way = "Reading descriptor 0 directly is beyond the workbook's limit: read process.stdin.";
    return { ...failure, message: `${failure.message}. ${way}` };
  }
  // The first wording is V8's and Firefox's, and the second WebKit's.
  const missing =
    thrown instanceof ReferenceError && /^(\S+) is not defined|^Can't find variable: (\S+)/.exec(failure.message);
  const unknown = missing && (missing[1] ?? missing[2]);
  if (!unknown) return failure;
  const remedy = IMPORTS[unknown] ? `Add this line at the top: ${IMPORTS[unknown]}` : 'Import it or declare it first.';
  return { ...failure, message: `${failure.message}. ${remedy}` };
}

/** The way on, for a file that needs more than the sandbox has. */
export const OUTSIDE =
  'To open the bench on it as it is, install its packages and run `mcp-workbook inspect -- npx tsx FILE`.';
