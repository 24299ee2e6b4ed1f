// The type checker's worker: as much of a language server as the editor asks for. It reads code, and never runs it.
import type * as lsp from 'vscode-languageserver-protocol';
import { type Checker, createChecker } from './checker';

/** What it says outside the Language Server Protocol, whose messages are strings. */
export type WorkerNews = { kind: 'progress'; percent: number } | { kind: 'ready' | 'failed' };

/** The bundler gives the size of `types.json`, which a compressed response does not. */
declare const DECLARATION_BYTES: number;
declare function postMessage(message: string | WorkerNews): void;

const WHOLE_TEXT = 1;
const CAPABILITIES: lsp.ServerCapabilities = {
  textDocumentSync: WHOLE_TEXT,
  hoverProvider: true,
  completionProvider: { triggerCharacters: ['.'] },
  signatureHelpProvider: { triggerCharacters: ['(', ','] },
};

type Incoming = { id?: number } & (
  | { method: 'initialize' }
  | { method: 'workbook/counterpart'; params: { text: string } }
  | { method: 'textDocument/didOpen'; params: lsp.DidOpenTextDocumentParams }
  | { method: 'textDocument/didChange'; params: lsp.DidChangeTextDocumentParams }
  | { method: `textDocument/${'hover' | 'completion' | 'signatureHelp'}`; params: lsp.TextDocumentPositionParams }
);

const send = (message: object) => postMessage(JSON.stringify({ jsonrpc: '2.0', ...message }));
let pendingCheck: ReturnType<typeof setTimeout>;

/** A change that is already waiting comes first, and replaces this check with its own. */
function checkSoon(checker: Checker, { uri, version }: lsp.VersionedTextDocumentIdentifier) {
  clearTimeout(pendingCheck);
  pendingCheck = setTimeout(() => {
    const diagnostics = unlessItFails(checker.diagnostics) ?? [];
    send({ method: 'textDocument/publishDiagnostics', params: { uri, version, diagnostics } });
  });
}

/** TypeScript can overflow its stack on strange code, which must not end the service. */
function unlessItFails<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

function answer(checker: Checker, message: Incoming): unknown {
  switch (message.method) {
    case 'initialize':
      return { capabilities: CAPABILITIES };
    case 'workbook/counterpart':
      return checker.setCounterpart(message.params.text);
    case 'textDocument/didOpen':
      checker.open(message.params.textDocument.text, message.params.textDocument.languageId === 'javascript');
      return checkSoon(checker, message.params.textDocument);
    case 'textDocument/didChange':
      checker.change(message.params.contentChanges.at(-1)?.text ?? '');
      return checkSoon(checker, message.params.textDocument);
    case 'textDocument/hover':
      return checker.hover(message.params.position);
    case 'textDocument/completion':
      return checker.completions(message.params.position);
    case 'textDocument/signatureHelp':
      return checker.signatureHelp(message.params.position);
  }
}

async function fetchDeclarations(): Promise<Record<string, string>> {
  const response = await fetch('types.json');
  let received = 0;
  const counting = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      received += chunk.length;
      postMessage({ kind: 'progress', percent: Math.floor((100 * received) / DECLARATION_BYTES) });
      controller.enqueue(chunk);
    },
  });
  return new Response(response.body?.pipeThrough(counting)).json();
}

fetchDeclarations().then(
  (declarations) => {
    const checker = createChecker(declarations);
    addEventListener('message', ({ data }: MessageEvent<string>) => {
      const message: Incoming = JSON.parse(data);
      const result = unlessItFails(() => answer(checker, message)) ?? null;
      if (message.id !== undefined) send({ id: message.id, result });
    });
    postMessage({ kind: 'ready' });
  },
  () => postMessage({ kind: 'failed' }),
);
