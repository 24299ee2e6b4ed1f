// Turns `import` and `export` into calls on a `Linker`. What is hoisted goes on the first line, so no line moves.
import type { AnyNode, ExportDefaultDeclaration, ImportDeclaration, LabeledStatement, Program } from 'acorn';
import { simple } from 'acorn-walk';
import MagicString from 'magic-string';
import { SourceError } from '../failure';
import { declaredBy, nameOf } from './syntax';
import { NAMESPACE } from './tokens';

export type Getters = Record<string, () => unknown>;

export interface Linker {
  meta: object;
  import(specifier: string): object;
  importLater(specifier: string): Promise<object>;
  export(target: object, getters: Getters): void;
  /** Gives the file's top-level variables, so that a factory which it does not export can be found. */
  declare(getters: Getters): void;
}

const quoted = JSON.stringify;
const getters = (pairs: string[][]) => `{${pairs.map(([name, value]) => `${quoted(name)}:()=>${value}`).join()}}`;
const imported = (source: AnyNode) => `__link.import(${quoted(nameOf(source))})`;

export function link(code: string, tree: Program): string {
  const edited = new MagicString(code);
  simple(tree, {
    MetaProperty: ({ meta, start, end }) => void (meta.name === 'import' && edited.update(start, end, '__link.meta')),
    ImportExpression: ({ start }) => void edited.update(start, start + 'import'.length, '__link.importLater'),
  });
  const variables = tree.body.flatMap(declaredBy).map((name) => [name, name]);
  const hoisted = linkBlock(edited, tree.body, 'exports');
  return `${hoisted}__link.declare(${getters(variables)});${edited.toString()}`;
}

/** Edits the statements of the file or of a namespace, and returns the code that must run before them. */
function linkBlock(edited: MagicString, statements: AnyNode[], target: string): string {
  const declared = new Set(statements.flatMap(declaredBy));
  const exported: string[][] = [];
  let hoisted = '';
  const blank = (start: number, end: number, lead = ';') =>
    edited.update(start, end, lead + edited.original.slice(start, end).replace(/[^\n]/g, ''));

  for (const node of statements) {
    if (node.type === 'ImportDeclaration') {
      hoisted += bindingsOf(node);
      blank(node.start, node.end);
    } else if (node.type === 'ExportAllDeclaration') {
      if (node.exported) exported.push([nameOf(node.exported), imported(node.source)]);
      else hoisted += `Object.assign(${target},${imported(node.source)});`;
      blank(node.start, node.end);
    } else if (node.type === 'ExportNamedDeclaration') {
      const from = (local: string) => (node.source ? `${imported(node.source)}[${quoted(local)}]` : local);
      exported.push(...node.specifiers.map((one) => [nameOf(one.exported), from(nameOf(one.local))]));
      exported.push(...declaredBy(node).map((name) => [name, name]));
      blank(node.start, node.declaration?.start ?? node.end);
    } else if (node.type === 'ExportDefaultDeclaration') {
      exported.push(['default', linkDefault(edited, node, blank)]);
    } else if (node.type === 'LabeledStatement' && NAMESPACE.test(node.label.name)) {
      const [, isExported, name = ''] = NAMESPACE.exec(node.label.name) ?? [];
      if (!declared.has(name)) hoisted += `const ${name}={};`;
      if (isExported) exported.push([name, name]);
      declared.add(name);
      linkNamespace(edited, node, name);
    }
  }
  return `${hoisted}__link.export(${target},${getters(exported)});`;
}

function bindingsOf({ specifiers, source }: ImportDeclaration): string {
  const bindings = specifiers.map((one) => {
    if (one.type === 'ImportNamespaceSpecifier') return `const ${one.local.name}=${imported(source)};`;
    const name = one.type === 'ImportSpecifier' ? nameOf(one.imported) : 'default';
    return `const ${one.local.name}=${imported(source)}[${quoted(name)}];`;
  });
  return bindings.join('') || `${imported(source)};`;
}

/** Returns the variable that holds the default export. */
function linkDefault(
  edited: MagicString,
  { start, end, declaration }: ExportDefaultDeclaration,
  blank: (start: number, end: number, lead?: string) => void,
): string {
  const [own] = declaration.type.endsWith('Declaration') ? declaredBy(declaration) : [];
  // Up to the keyword only, because the expression may begin with a bracket that its node leaves out.
  blank(start, edited.original.indexOf('default', start) + 'default'.length, own ? ';' : ';const __default=');
  edited.appendLeft(end, ';');
  return own ?? '__default';
}

function linkNamespace(edited: MagicString, { body, loc }: LabeledStatement, name: string): void {
  if (body.type !== 'BlockStatement') throw new SourceError('Syntax error: a namespace needs braces', loc?.start.line);
  edited.appendLeft(body.start + 1, linkBlock(edited, body.body, name));
}
