// SDK v2's handlers may also return a request for input. So for any slip in a result, TypeScript says that it is not
// one of those, or blames the whole registration. Checked with its return type written out, the same handler gets an error at the slip itself.
import ts from '@typescript/typescript6';

const RESULT_TYPES: Record<string, string> = {
  registerTool: 'CallToolResult',
  registerPrompt: 'GetPromptResult',
  registerResource: 'ReadResourceResult',
};

const ABOUT_A_RESULT =
  /in type 'InputRequiredResult'|Overload 1 of (?:(?!Overload 2).)*following error\.\s+Type '(Promise<|\{ content)/;

/** Text to put in at a place in the file, and the end of the handler that it is for. */
export type Annotation = { at: number; text: string; end: number };

export function annotationFor(error: ts.Diagnostic, source: ts.SourceFile): Annotation | undefined {
  if (!ABOUT_A_RESULT.test(ts.flattenDiagnosticMessageText(error.messageText, ' '))) return undefined;
  const call = registrationAround(source, error.start ?? 0);
  const handler = call?.arguments.at(-1);
  if (!call || !handler || !ts.isFunctionLike(handler) || handler.type) return undefined;
  const parenthesis = handler.getChildren(source).find(({ kind }) => kind === ts.SyntaxKind.CloseParenToken);
  if (!parenthesis) return undefined;
  const names = [RESULT_TYPES[methodOf(call)]];
  if (handler.getText(source).includes('inputRequired')) names.push('InputRequiredResult');
  const type = names.map((name) => `import('@modelcontextprotocol/server').${name}`).join(' | ');
  const isAsync = ts.getCombinedModifierFlags(handler) & ts.ModifierFlags.Async;
  return { at: parenthesis.end, text: isAsync ? `: Promise<${type}>` : `: ${type}`, end: handler.end };
}

const methodOf = ({ expression }: ts.CallExpression) =>
  ts.isPropertyAccessExpression(expression) ? expression.name.text : '';

function registrationAround(node: ts.Node, position: number): ts.CallExpression | undefined {
  if (position < node.pos || position >= node.end) return undefined;
  const inner = node.forEachChild((child) => registrationAround(child, position));
  return inner ?? (ts.isCallExpression(node) && Object.hasOwn(RESULT_TYPES, methodOf(node)) ? node : undefined);
}
