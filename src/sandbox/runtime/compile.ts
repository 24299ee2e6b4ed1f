// TypeScript in, CommonJS out, line for line.
import { SourceError } from './failure';
import { library } from './libraries';

export interface Source {
  text: string;
  /** Lesson files are compiled when the site is built. */
  compiled?: string | null;
}

export interface Import {
  specifier: string;
  line: number;
  /** The names that the file takes from the module, each with the line of its first use. */
  names: Map<string, number>;
}

export function compile({ text, compiled }: Source): string {
  if (compiled) return compiled;
  const { transform } = library('sucrase');
  try {
    const { code } = transform(text.replace(/^\uFEFF?(#!.*)?/, ''), {
      transforms: ['typescript', 'imports'],
      disableESTransforms: true,
    });
    return code.replace(/\bimport\.meta\b/g, '_importMeta');
  } catch (thrown) {
    const { message, loc } = thrown as Error & { loc?: { line: number } };
    throw new SourceError(`Syntax error: ${message.replace(/ \(\d+:\d+\)$/, '')}`, loc?.line);
  }
}

/** The engine's own syntax errors carry no position, so a parser is asked for it. */
export function placeSyntaxError(code: string, error: SyntaxError): SourceError {
  const { parse } = library('acorn');
  try {
    parse(code, { ecmaVersion: 'latest', allowAwaitOutsideFunction: true });
    return new SourceError(`Syntax error: ${error.message}`);
  } catch (thrown) {
    return new SourceError(`Syntax error: ${error.message}`, (thrown as { loc?: { line: number } }).loc?.line);
  }
}

export function importsOf(code: string): Import[] {
  const lineAt = (index: number) => code.slice(0, index).split('\n').length;
  const required = /(?:var (_\w+) = |^|; ?|=> _interopRequireWildcard\()require\((['"])([^'"]+)\2\)/gm;
  return [...code.matchAll(required)].map(({ 1: alias, 3: specifier = '', index }) => {
    const names = new Map<string, number>();
    for (const use of alias ? code.matchAll(new RegExp(`\\b${alias}\\b(?:\\.(\\w+)|\\))`, 'g')) : []) {
      // A bare alias is a default or namespace import, which can reach any name.
      const name = use[1] ?? '*';
      if (!names.has(name)) names.set(name, lineAt(use.index));
    }
    return { specifier, line: lineAt(index), names };
  });
}
