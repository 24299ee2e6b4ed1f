// Small questions about a syntax tree.
import type { AnyNode } from 'acorn';

/** The name that an identifier or a string gives, or nothing. */
export function nameOf(node: AnyNode): string {
  return node.type === 'Identifier' ? node.name : node.type === 'Literal' ? String(node.value) : '';
}

/** The variables that a statement or a pattern declares. */
export function declaredBy(node: AnyNode | null | undefined): string[] {
  switch (node?.type) {
    case 'Identifier':
      return [node.name];
    case 'ExportNamedDeclaration':
      return declaredBy(node.declaration);
    case 'FunctionDeclaration':
    case 'ClassDeclaration':
    case 'VariableDeclarator':
      return declaredBy(node.id);
    case 'VariableDeclaration':
      return node.declarations.flatMap(declaredBy);
    case 'ObjectPattern':
      return node.properties.flatMap((property) =>
        declaredBy(property.type === 'Property' ? property.value : property),
      );
    case 'ArrayPattern':
      return node.elements.flatMap(declaredBy);
    case 'AssignmentPattern':
      return declaredBy(node.left);
    case 'RestElement':
      return declaredBy(node.argument);
    default:
      return [];
  }
}
