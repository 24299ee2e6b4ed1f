// TypeScript or JavaScript in, the body of a function out, line for line.
import { parse, type Program } from 'acorn';
import { transform } from 'sucrase';
import { SourceError } from '../failure';
import { type Facts, factsOf } from './facts';
import { link } from './link';
import { labelNamespaces } from './tokens';

export interface Compiled extends Facts {
  /** Expects `exports` and the `Linker` as `__link`. */
  code: string;
}

const PYTHON = /^(from [\w.]+ import |(async )?def \w+\(.*:\s*$|import [\w.]+\s*$)/m;

export function compile(text: string): Compiled {
  try {
    const typed = labelNamespaces(text.replace(/^\uFEFF?(#!.*)?/, ''));
    const { code } = transform(typed, { transforms: ['typescript'], disableESTransforms: true });
    const { tree, isSloppy } = parseJavaScript(code);
    const facts = factsOf(tree);
    const isStrict = !isSloppy && (facts.isModule || !facts.isCommonJs);
    return { ...facts, code: (isStrict ? "'use strict';" : '') + link(code, tree) };
  } catch (thrown) {
    if (thrown instanceof SourceError) throw thrown;
    throw explainSyntaxError(text, thrown as Error & { loc?: { line: number } });
  }
}

/** Like Node, it takes a file for a module unless only CommonJS allows what it says. */
function parseJavaScript(code: string): { tree: Program; isSloppy: boolean } {
  const options = { ecmaVersion: 'latest', locations: true, allowImportExportEverywhere: true } as const;
  try {
    return { tree: parse(code, { ...options, sourceType: 'module' }), isSloppy: false };
  } catch (asModule) {
    try {
      return { tree: parse(code, { ecmaVersion: 'latest', locations: true, sourceType: 'commonjs' }), isSloppy: true };
    } catch {
      throw asModule;
    }
  }
}

function explainSyntaxError(text: string, { message, loc }: Error & { loc?: { line: number } }): SourceError {
  if (PYTHON.test(text)) {
    const way = 'To open the bench on it, run `mcp-workbook inspect -- python FILE`.';
    return new SourceError(`This looks like Python, but not like a server, which imports \`mcp\`. ${way}`, loc?.line);
  }
  const faultyLine = text.split('\n')[(loc?.line ?? 0) - 1] ?? '';
  if (message.startsWith("Unexpected character '@'") || /\baccessor\s+[#\w]/.test(faultyLine)) {
    const way = 'Use plain functions and fields, or run the file with `npx tsx`.';
    return new SourceError(
      `The workbook does not compile decorators or \`accessor\`: that is its limit. ${way}`,
      loc?.line,
    );
  }
  return new SourceError(`Syntax error: ${message.replace(/ \(\d+:\d+\)$/, '')}`, loc?.line);
}
