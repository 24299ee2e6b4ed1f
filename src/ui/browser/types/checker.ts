// TypeScript's language service on one file, with its answers in the shapes of the Language Server Protocol.
import ts from '@typescript/typescript6';
import type * as lsp from 'vscode-languageserver-protocol';
import { LIB_FOLDER, OPTIONS, V1_FOLDER } from './options';
import { inPlainWords } from './plain-words';

const MAX_DIAGNOSTICS = 50;
const MAX_SIGNATURE_CHARACTERS = 320;

export type Checker = ReturnType<typeof createChecker>;

export function createChecker(declarations: Record<string, string>) {
  const draft = { path: '/draft.ts', text: '', isJavaScript: false };
  let counterpart = '';
  let version = 0;
  function readFile(path: string) {
    if (path === draft.path) return draft.text;
    return path === `${V1_FOLDER}/server.ts` && counterpart ? counterpart : declarations[path];
  }
  const service = ts.createLanguageService({
    getCompilationSettings: () => OPTIONS,
    getCurrentDirectory: () => '/',
    getDefaultLibFileName: () => `${LIB_FOLDER}/lib.d.ts`,
    getProjectVersion: () => String(version),
    getScriptFileNames: () => [draft.path],
    getScriptVersion: (path) => (path in declarations ? '' : String(version)),
    getScriptSnapshot(path) {
      const text = readFile(path);
      return text === undefined ? undefined : ts.ScriptSnapshot.fromString(text);
    },
    fileExists: (path) => readFile(path) !== undefined,
    readFile,
  });

  const source = () => service.getProgram()?.getSourceFile(draft.path) as ts.SourceFile;
  const offsetOf = ({ line, character }: lsp.Position) => source().getPositionOfLineAndCharacter(line, character);
  const rangeOf = ({ start, length }: ts.TextSpan): lsp.Range => ({
    start: source().getLineAndCharacterOfPosition(start),
    end: source().getLineAndCharacterOfPosition(start + length),
  });

  function change(text: string) {
    const imports = ts.preProcessFile(text, true, true).importedFiles;
    const isForV1 = imports.some(({ fileName }) => fileName.startsWith('@modelcontextprotocol/sdk/'));
    Object.assign(draft, { text, path: `${isForV1 ? V1_FOLDER : ''}/draft.${draft.isJavaScript ? 'js' : 'ts'}` });
    version++;
  }

  return {
    change,
    open(text: string, isJavaScript: boolean) {
      draft.isJavaScript = isJavaScript;
      change(text);
    },
    /** The server that a test imports. */
    setCounterpart(text: string) {
      counterpart = text;
    },

    diagnostics(): lsp.Diagnostic[] {
      // The bench reports broken syntax itself, and what follows from that would only confuse.
      if (service.getSyntacticDiagnostics(draft.path).length > 0) return [];
      return service
        .getSemanticDiagnostics(draft.path)
        .slice(0, MAX_DIAGNOSTICS)
        .map((diagnostic) => {
          const { message, ...span } = inPlainWords(diagnostic, source());
          return { range: rangeOf(span), message };
        });
    },

    hover(position: lsp.Position): lsp.Hover | undefined {
      const info = service.getQuickInfoAtPosition(draft.path, offsetOf(position));
      if (!info) return undefined;
      const signature = shortened(ts.displayPartsToString(info.displayParts));
      const deprecation = info.tags?.find((tag) => tag.name === 'deprecated');
      const parts = [
        deprecation && `**Deprecated.** ${prose(deprecation.text)}`,
        prose(info.documentation),
        `\`\`\`ts\n${signature}\n\`\`\``,
      ];
      return {
        range: rangeOf(info.textSpan),
        contents: { kind: 'markdown', value: parts.filter(Boolean).join('\n\n') },
      };
    },

    completions(position: lsp.Position): lsp.CompletionItem[] {
      const { entries = [] } = service.getCompletionsAtPosition(draft.path, offsetOf(position), {}) ?? {};
      // A name that begins with an underscore or a tilde is a library's own business, but for MCP's `_meta`.
      const offered = entries.filter(
        ({ name, kind }) => kind !== 'warning' && (/^[^_~]/.test(name) || name === '_meta'),
      );
      return offered.map(({ name, sortText }) => ({ label: name, sortText }));
    },

    signatureHelp(position: lsp.Position): lsp.SignatureHelp | undefined {
      const help = service.getSignatureHelpItems(draft.path, offsetOf(position), {});
      if (!help) return undefined;
      const signatures = help.items.map((item) => {
        const name = item.prefixDisplayParts.find(({ kind }) => kind.endsWith('Name'))?.text ?? '';
        const parameters = item.parameters.map((it) => shortened(ts.displayPartsToString(it.displayParts), 60));
        return {
          label: `${name}(${parameters.join(', ')})`,
          parameters: parameters.map((label) => ({ label })),
          documentation: { kind: 'markdown' as const, value: prose(item.documentation).split('\n\n')[0] ?? '' },
        };
      });
      return { signatures, activeSignature: help.selectedItemIndex, activeParameter: help.argumentIndex };
    },
  };
}

function shortened(text: string, most = MAX_SIGNATURE_CHARACTERS): string {
  const compact = most < MAX_SIGNATURE_CHARACTERS ? text.replaceAll(/\s+/g, ' ') : text;
  return compact.length > most ? `${compact.slice(0, most)}…` : compact;
}

/** A `{@link …}` leaves only its words. */
function prose(parts: ts.SymbolDisplayPart[] = []): string {
  return ts.displayPartsToString(parts.filter(({ kind }) => kind !== 'link'));
}
