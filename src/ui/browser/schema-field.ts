// Finds the part of the learner's schema that refused an argument.
import { ensureSyntaxTree } from '@codemirror/language';
import type { EditorState } from '@codemirror/state';

type Node = NonNullable<ReturnType<typeof ensureSyntaxTree>>['topNode'];

const MAX_PARSE_MS = 20;

function childrenOf(node: Node): Node[] {
  const children = [];
  for (let child = node.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** `path` leads into the arguments of the tool or prompt called `name`. Gives the deepest field that is written out. */
export function findSchemaField(state: EditorState, name: string, path: string[]): Node | undefined {
  const textOf = (node: Node | null) => (node ? state.sliceDoc(node.from, node.to).replace(/^["'`]|["'`]$/g, '') : '');
  const definitions = new Map<string, Node[]>();
  let registration: Node | undefined;
  ensureSyntaxTree(state, state.doc.length, MAX_PARSE_MS)?.iterate({
    enter({ node }) {
      if (node.name === 'VariableDefinition' && node.parent?.name === 'VariableDeclaration') {
        definitions.set(textOf(node), [...(definitions.get(textOf(node)) ?? []), node.parent]);
      } else if (node.name === 'ArgList' && textOf(node.firstChild?.nextSibling ?? null) === name) {
        if (/(tool|prompt)$/i.test(textOf(node.prevSibling))) registration ??= node;
      }
    },
  });

  /** Looks through variables, but not into other properties, whose fields may have the same name. */
  function propertyOf(start: Node, keys: string[]): Node | undefined {
    const [queue, followed] = [childrenOf(start), new Set<string>()];
    for (const node of queue) {
      if (node.name === 'Property') {
        if (keys.includes(textOf(node.firstChild))) return node;
      } else if (node.name === 'VariableName' || (node.name === 'PropertyDefinition' && !node.nextSibling)) {
        const [only, ...others] = followed.has(textOf(node)) ? [] : (definitions.get(textOf(node)) ?? []);
        followed.add(textOf(node));
        if (only && others.length === 0) queue.push(only);
      } else if (!node.name.includes('Function')) queue.push(...childrenOf(node));
    }
    return undefined;
  }

  if (!registration) return undefined;
  let found = propertyOf(registration, ['inputSchema', 'argsSchema']);
  for (const key of path.filter((part) => !/^\d+$/.test(part))) {
    const field = propertyOf(found ?? registration, [key]);
    if (!field) break;
    found = field;
  }
  return found;
}
