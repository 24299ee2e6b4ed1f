// What a file's syntax tree says about its needs.
import type { AnyNode, Program } from 'acorn';
import { findNodeAt, full } from 'acorn-walk';
import { declaredBy, nameOf } from './syntax';

export interface Import {
  specifier: string;
  line: number;
  /** The exports that the file takes, with `*` for all of them. */
  names: string[];
  /** From `require()` or `import()`, which fail only when they run. */
  isCall?: boolean;
}

export interface Facts {
  imports: Import[];
  globals: Global[];
  /** What it takes from zod, such as `email`, and what it calls on a schema, such as `.meta`. */
  zodUses: string[];
  isModule: boolean;
  isCommonJs: boolean;
}

/** The ways to Node's globals. A file that names none of these cannot reach `console`, `process` or `Buffer`. */
const GLOBALS = ['Buffer', 'console', 'process', 'global', 'globalThis', 'eval'] as const;
export type Global = (typeof GLOBALS)[number];

const COMMONJS_VARIABLES = ['require', 'module', 'exports', '__dirname', '__filename'];

export function factsOf(tree: Program): Facts {
  const imports: Import[] = [];
  const variables = new Set<string>();
  const zodUses = new Set<string>();
  const declared = new Set(tree.body.flatMap(declaredBy));
  const zodNames = new Set(tree.body.flatMap(zodNamesOf));
  let isModule = false;

  full(tree, (node) => {
    const found = importOf(node, declared);
    if (found) imports.push(found);
    isModule ||= node.type.startsWith('Export') || node.type === 'ImportDeclaration';
    if (node.type === 'Identifier') variables.add(node.name);
    if (node.type !== 'MemberExpression' || node.computed) return;
    const property = nameOf(node.property);
    if (node.object.type === 'Identifier' && zodNames.has(node.object.name)) zodUses.add(property);
    else if (node.object.type === 'CallExpression' && zodNames.has(rootOf(node.object))) zodUses.add(`.${property}`);
  });

  return {
    imports,
    globals: GLOBALS.filter((name) => variables.has(name)),
    zodUses: [...zodUses],
    isModule,
    isCommonJs: COMMONJS_VARIABLES.some((name) => variables.has(name) && !isDeclaredIn(tree, name)),
  };
}

/** At any depth. */
function isDeclaredIn(tree: Program, name: string): boolean {
  const declares = (_: string, node: AnyNode) => namesBoundBy(node).includes(name);
  return findNodeAt(tree, undefined, undefined, declares) !== undefined;
}

function namesBoundBy(node: AnyNode): string[] {
  if (node.type === 'ImportDeclaration') return node.specifiers.map(({ local }) => local.name);
  if (node.type === 'CatchClause') return declaredBy(node.param);
  const parameters = 'params' in node ? node.params.flatMap(declaredBy) : [];
  return node.type.endsWith('Declaration') ? [...declaredBy(node), ...parameters] : parameters;
}

function importOf(node: AnyNode, declared: Set<string>): Import | undefined {
  const line = node.loc?.start.line ?? 1;
  const called = (argument?: AnyNode) =>
    argument?.type === 'Literal' ? { specifier: String(argument.value), line, names: ['*'], isCall: true } : undefined;
  switch (node.type) {
    case 'ImportDeclaration': {
      const names = node.specifiers.map((one) =>
        one.type === 'ImportSpecifier' ? nameOf(one.imported) : one.type === 'ImportDefaultSpecifier' ? 'default' : '*',
      );
      return { specifier: nameOf(node.source), line, names };
    }
    case 'ExportNamedDeclaration':
    case 'ExportAllDeclaration':
      return node.source ? { specifier: nameOf(node.source), line, names: ['*'] } : undefined;
    case 'ImportExpression':
      return called(node.source);
    case 'CallExpression':
      return nameOf(node.callee) === 'require' && !declared.has('require') ? called(node.arguments[0]) : undefined;
    default:
      return undefined;
  }
}

/** The names under which a statement takes the whole of `zod`. */
function zodNamesOf(statement: AnyNode): string[] {
  if (statement.type === 'ImportDeclaration' && statement.source.value === 'zod') {
    const whole = statement.specifiers.filter((one) => one.type !== 'ImportSpecifier' || nameOf(one.imported) === 'z');
    return whole.map(({ local }) => local.name);
  }
  return statement.type === 'VariableDeclaration' ? declaredBy(statement).filter((name) => name === 'z') : [];
}

/** `z` in `z.string().min(1)`. A chain ends at `parse`, whose result is no schema. */
function rootOf(node: AnyNode): string {
  if (node.type === 'CallExpression') return rootOf(node.callee);
  if (node.type !== 'MemberExpression') return nameOf(node);
  return /parse/i.test(nameOf(node.property)) ? '' : rootOf(node.object);
}
