// Cuts a type error down to the one sentence that a beginner needs, at the word that it is about.
import ts from '@typescript/typescript6';

const MAX_CHARACTERS = 240;
/** TypeScript's codes. */
const NO_OVERLOAD_MATCHES = 2769;
export const UNKNOWN_PROPERTY = [2353, 2561, 2339, 2551];

type Chain = Pick<ts.DiagnosticMessageChain, 'messageText' | 'code' | 'next'>;

export function inPlainWords(diagnostic: ts.Diagnostic, source: ts.SourceFile): ts.TextSpan & { message: string } {
  const { messageText, code, start = 0, length = 0 } = diagnostic;
  const cause = causeOf(typeof messageText === 'string' ? { messageText, code } : messageText);
  const span = { start, length };
  if (!UNKNOWN_PROPERTY.includes(cause.code)) return { ...span, message: clipped(cause.messageText) };
  // These messages quote the name, then the whole type, and perhaps a suggestion.
  const name = /'(.*?)'/.exec(cause.messageText)?.[1] ?? '';
  const suggestion = /'([^']*)'\?$/.exec(cause.messageText)?.[1];
  const message = `${name} does not exist here.${suggestion ? ` Did you mean ${suggestion}?` : ''}`;
  const isOnName = source.text.slice(start, start + length) === name;
  const at = isOnName ? start : source.text.indexOf(name, start);
  return at < 0 ? { ...span, message } : { start: at, length: name.length, message };
}

/** A chain goes from the general to the particular. Of several overloads, the first is the one that lessons teach. */
function causeOf(chain: Chain): Chain {
  const [first] = chain.next ?? [];
  if (!first) return chain;
  if (chain.code !== NO_OVERLOAD_MATCHES) return causeOf(first);
  const causes = (chain.next ?? []).map(causeOf);
  return causes.find((cause) => cause.messageText.endsWith('?')) ?? causeOf(first);
}

/** Long types are what make a message unreadable, so each is shortened by itself. */
function clipped(message: string): string {
  const short = message.replaceAll(/'([^']{60})[^']+'/g, "'$1…'");
  return short.length > MAX_CHARACTERS ? `${short.slice(0, MAX_CHARACTERS)}…` : short;
}
