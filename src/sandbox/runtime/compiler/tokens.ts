// Edits to a file that still has its types, found with the compiler's own tokens.
import MagicString from 'magic-string';
import { parse } from 'sucrase/dist/esm/parser/index.js';
import { SourceError } from '../failure';

/** The labels that mark what was a namespace. `link.ts` turns such a block into an object. */
export const NAMESPACE = /^(exported)?Namespace\$(.+)/;

function tokensOf(text: string) {
  return parse(text, false, true, false).tokens.map(({ start, end, isType }) => ({
    start,
    end,
    isType,
    word: text.slice(start, end),
  }));
}

/** Sucrase drops a namespace with all that is in it. As a labelled block it loses only its types. */
export function labelNamespaces(text: string): string {
  if (!text.includes('namespace')) return text;
  const tokens = tokensOf(text);
  const edited = new MagicString(text);
  let declaredUntil = 0;
  tokens.forEach((token, index) => {
    if (!token.isType) return;
    if (token.word === 'declare') declaredUntil = Math.max(declaredUntil, endOfBlock(tokens, index));
    const [before, name, brace] = [tokens[index - 1], tokens[index + 1], tokens[index + 2]];
    if (token.word !== 'namespace' || index <= declaredUntil - 1 || !name) return;
    if (brace?.word === '.') {
      const limit = 'The workbook does not compile a dotted namespace: that is its limit. Put one inside the other.';
      throw new SourceError(limit, text.slice(0, token.start).split('\n').length);
    }
    if (brace?.word !== '{') return;
    const isExported = before?.word === 'export';
    edited.overwrite(
      isExported ? before.start : token.start,
      name.end,
      `${isExported ? 'exported' : ''}Namespace$${name.word}:`,
    );
  });
  return edited.toString();
}

/** The index at which the braces of `declare global` or `declare namespace X` close. */
function endOfBlock(tokens: ReturnType<typeof tokensOf>, declare: number): number {
  if (!['global', 'module', 'namespace'].includes(tokens[declare + 1]?.word ?? '')) return declare;
  let depth = 0;
  for (let index = declare; index < tokens.length; index++) {
    const { word, isType } = tokens[index] ?? {};
    if (word === '{' || word === '${') depth++;
    if (!isType || (word === '}' && --depth === 0)) return index;
  }
  return tokens.length;
}

/** Makes each import or `require` of these modules name another. */
export function redirectImports(text: string, specifiers: string[], target: string): string {
  const tokens = tokensOf(text);
  const edited = new MagicString(text);
  tokens.forEach(({ start, end, word }, index) => {
    const [caller, before] = [tokens[index - 2]?.word, tokens[index - 1]?.word];
    const isImported = before === 'from' || (before === '(' && (caller === 'require' || caller === 'import'));
    if (isImported && specifiers.includes(word.slice(1, -1))) edited.overwrite(start + 1, end - 1, target);
  });
  return edited.toString();
}
