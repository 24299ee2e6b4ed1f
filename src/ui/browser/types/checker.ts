// TypeScript's language service on one file, with its answers in the shapes of the Language Server Protocol.
import ts from '@typescript/typescript6';
import type * as lsp from 'vscode-languageserver-protocol';
import { annotationFor } from './handler-result';
import { LIB_FOLDER, OPTIONS, V1_FOLDER } from './options';
import { inPlainWords, UNKNOWN_PROPERTY } from './plain-words';

const MAX_DIAGNOSTICS = 50;
/** Each costs one more check of the file. */
const MAX_SHARPENED = 3;
const MAX_SIGNATURE_CHARACTERS = 320;

export type Checker = ReturnType<typeof createChecker>;

type Draft = { text: string; ending: 'ts' | 'js'; counterpart: string; version: number };

/** The draft as a file in this folder, which decides the zod that it gets. */
function createProject(folder: string, draft: Draft, declarations: Record<string, string>) {
  const path = () => `${folder}/draft.${draft.ending}`;
  function readFile(name: string) {
    if (name === path()) return draft.text;
    return name === `${folder}/server.ts` && draft.counterpart ? draft.counterpart : declarations[name];
  }
  const service = ts.createLanguageService({
    getCompilationSettings: () => OPTIONS,
    getCurrentDirectory: () => '/',
    getDefaultLibFileName: () => `${LIB_FOLDER}/lib.d.ts`,
    getProjectVersion: () => String(draft.version),
    getScriptFileNames: () => [path()],
    getScriptVersion: (name) => (name in declarations ? '' : String(draft.version)),
    getScriptSnapshot(name) {
      const text = readFile(name);
      return text === undefined ? undefined : ts.ScriptSnapshot.fromString(text);
    },
    fileExists: (name) => readFile(name) !== undefined,
    readFile,
  });
  return { service, path, errors: () => service.getSemanticDiagnostics(path()) };
}

export function createChecker(declarations: Record<string, string>) {
  const draft: Draft = { text: '', ending: 'ts', counterpart: '', version: 0 };
  const withZod4 = createProject('', draft, declarations);
  const withZod3 = createProject(V1_FOLDER, draft, declarations);
  let { service, path } = withZod4;

  const source = () => service.getProgram()?.getSourceFile(path()) as ts.SourceFile;
  const offsetOf = ({ line, character }: lsp.Position) => source().getPositionOfLineAndCharacter(line, character);
  const rangeOf = ({ start, length }: ts.TextSpan): lsp.Range => ({
    start: source().getLineAndCharacterOfPosition(start),
    end: source().getLineAndCharacterOfPosition(start + length),
  });

  function change(text: string) {
    const imports = ts.preProcessFile(text, true, true).importedFiles;
    const isForV1 = imports.some(({ fileName }) => fileName.startsWith('@modelcontextprotocol/sdk/'));
    ({ service, path } = isForV1 ? withZod3 : withZod4);
    draft.text = text;
    draft.version++;
  }

  /** A file for SDK v1 runs with zod 4 if it uses what only that has, so then it is checked with zod 4 too. */
  function errors(): ts.Diagnostic[] {
    if (service === withZod4.service) return withZod4.errors();
    const found = withZod3.errors();
    const unknownNames = (all: ts.Diagnostic[]) => all.filter(({ code }) => UNKNOWN_PROPERTY.includes(code)).length;
    if (unknownNames(found) === 0) return found;
    const otherwise = withZod4.errors();
    return unknownNames(otherwise) < unknownNames(found) ? otherwise : found;
  }

  /** An error about a handler's result is exchanged for those at the slips in it. */
  function sharpened(error: ts.Diagnostic, index: number): ts.Diagnostic[] {
    const annotation = index < MAX_SHARPENED ? annotationFor(error, source()) : undefined;
    if (!annotation) return [error];
    const { text } = draft;
    const { at, end } = annotation;
    change(text.slice(0, at) + annotation.text + text.slice(at));
    const moved = errors().map((it) => ({ ...it, start: (it.start ?? 0) - annotation.text.length }));
    change(text);
    const inHandler = moved.filter(({ start }) => start >= at && start < end);
    return inHandler.length > 0 ? inHandler : [error];
  }

  return {
    change,
    open(text: string, isJavaScript: boolean) {
      draft.ending = isJavaScript ? 'js' : 'ts';
      change(text);
    },
    /** The server that a test imports. */
    setCounterpart(text: string) {
      draft.counterpart = text;
    },

    diagnostics(): lsp.Diagnostic[] {
      // The bench reports broken syntax itself, and what follows from that would only confuse.
      if (service.getSyntacticDiagnostics(path()).length > 0) return [];
      const byPlace = new Map(
        errors()
          .flatMap(sharpened)
          .map((error) => [error.start, error]),
      );
      return [...byPlace.values()].slice(0, MAX_DIAGNOSTICS).map((diagnostic) => {
        const { message, ...span } = inPlainWords(diagnostic, source());
        return { range: rangeOf(span), message };
      });
    },

    hover(position: lsp.Position): lsp.Hover | undefined {
      const info = service.getQuickInfoAtPosition(path(), offsetOf(position));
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
      const { entries = [] } = service.getCompletionsAtPosition(path(), offsetOf(position), {}) ?? {};
      // A name that begins with an underscore or a tilde is a library's own business, but for MCP's `_meta`.
      const offered = entries.filter(
        ({ name, kind }) => kind !== 'warning' && (/^[^_~]/.test(name) || name === '_meta'),
      );
      return offered.map(({ name, sortText }) => ({ label: name, sortText }));
    },

    signatureHelp(position: lsp.Position): lsp.SignatureHelp | undefined {
      const help = service.getSignatureHelpItems(path(), offsetOf(position), {});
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
