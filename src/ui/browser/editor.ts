// CodeMirror, bound to the bench. It takes over from a plain text area, with its text, cursor and focus.
import { autocompletion, completionStatus } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap, isolateHistory } from '@codemirror/commands';
import { javascript } from '@codemirror/lang-javascript';
import { bracketMatching, indentOnInput, syntaxHighlighting } from '@codemirror/language';
import { nextDiagnostic } from '@codemirror/lint';
import { Annotation, Compartment, EditorState, type Extension } from '@codemirror/state';
import {
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  keymap,
  lineNumbers,
  tooltips,
} from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import { type MarkKind, runMark, setRunMark } from './run-mark';
import { findSchemaField } from './schema-field';
import { createTypeChecker } from './types/client';

const MIN_SHARED_CHARACTERS = 300;
/** A change that the bench made, as by a reset, and so knows of. */
const fromBench = Annotation.define<boolean>();

export function createEditor(
  plain: HTMLTextAreaElement,
  onChange: (text: string) => void,
  onEscape: () => void,
  onTypes: (words: string) => void,
) {
  const types = createTypeChecker(onTypes);
  const leave = (view: EditorView) => {
    if (completionStatus(view.state) !== 'active') onEscape();
    return false;
  };
  const typescript = [javascript({ typescript: true }), types.extension];
  /** A playground draft can change its language, and from a server into a client. */
  const kindOfFile = new Compartment();
  let shownKind = '';

  async function configure(label: string, fileName: string) {
    const kind = (shownKind = `${shownKey} ${label} ${fileName}`);
    const apply = (language: Extension) => {
      const attributes = EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' });
      if (kind === shownKind) view.dispatch({ effects: kindOfFile.reconfigure([language, attributes]) });
    };
    const isPython = fileName.endsWith('.py');
    apply(fileName && !isPython ? typescript : []);
    // If it does not come, the text only lacks its colours.
    if (isPython)
      apply(
        await import('./python-mode').then(
          ({ pythonMode }) => pythonMode,
          () => [],
        ),
      );
  }

  const stateFor = (doc: string) =>
    EditorState.create({
      doc,
      // Tab is left alone, so that it always moves the focus on.
      extensions: [
        lineNumbers(),
        highlightActiveLine(),
        highlightActiveLineGutter(),
        history(),
        indentOnInput(),
        bracketMatching(),
        syntaxHighlighting(classHighlighter),
        keymap.of([
          { key: 'Escape', run: leave },
          { key: 'F8', run: nextDiagnostic },
          ...defaultKeymap,
          ...historyKeymap,
        ]),
        // Not with the language: its timer would outlive a change to Python, and throw.
        autocompletion({ icons: false }),
        kindOfFile.of([]),
        runMark,
        tooltips({ tooltipSpace: () => (document.querySelector('#bench') ?? document.body).getBoundingClientRect() }),
        EditorView.lineWrapping,
        EditorView.updateListener.of((update) => {
          const isTyped = update.transactions.some((change) => change.docChanged && !change.annotation(fromBench));
          if (isTyped) onChange(update.state.doc.toString());
        }),
      ],
    });

  const view = new EditorView({ state: stateFor(plain.value) });
  const hadFocus = document.activeElement === plain;
  if (hadFocus) view.dispatch({ selection: { anchor: plain.selectionStart, head: plain.selectionEnd } });
  plain.replaceWith(view.dom);
  if (hadFocus) view.focus();

  /** Each file keeps its cursor and its history while another is shown. */
  const setAside = new Map<string, EditorState>();
  let shownKey: string | undefined;

  function switchTo(key: string, text: string) {
    const before = view.state.doc.toString();
    if (shownKey !== undefined) setAside.set(shownKey, view.state);
    const kept = setAside.get(key);
    view.setState(kept ?? stateFor(text));
    // A variant of the file that was open is shown where it begins to differ.
    const difference = text.split('').findIndex((letter, at) => letter !== before[at]);
    const start = difference > MIN_SHARED_CHARACTERS ? difference : 0;
    moveTo(kept?.selection.main.head ?? start);
  }

  function moveTo(position: number) {
    view.dispatch({ selection: { anchor: position }, effects: EditorView.scrollIntoView(position, { y: 'center' }) });
  }

  function lineAt(number: number) {
    const line = view.state.doc.line(Math.min(number, view.state.doc.lines));
    return { from: line.from + line.text.search(/\S|$/), to: line.to };
  }

  return {
    /** `key` tells files apart. `fileName` is empty for text that is not code. `counterpart` is the server that a test imports. */
    show(key: string, anyText: string, label: string, fileName: string, counterpart: string) {
      const text = anyText.replaceAll(/\r\n?/g, '\n');
      const isNew = key !== shownKey;
      // The first state has the text area's cursor, and is kept if it fits.
      const fitsFirstState = shownKey === undefined && text === view.state.doc.toString();
      if (isNew && !fitsFirstState) switchTo(key, text);
      shownKey = key;
      if (text !== view.state.doc.toString()) {
        const changes = { from: 0, to: view.state.doc.length, insert: text };
        view.dispatch({ changes, annotations: [fromBench.of(true), isolateHistory.of('full')] });
      }
      if (shownKind === `${key} ${label} ${fileName}`) return;
      void configure(label, fileName);
      types.open(view, fileName && !fileName.endsWith('.py') ? { fileName, counterpart } : undefined);
    },
    /** Line 0 leaves the cursor where it is. */
    focus(line: number) {
      // On a phone the editor's sheet opens in this frame.
      requestAnimationFrame(() => {
        view.focus();
        moveTo(line > 0 ? lineAt(line).from : view.state.selection.main.head);
      });
    },
    /** Line 0 clears the mark. */
    mark(line: number, kind: MarkKind, message: string) {
      setRunMark(view, line > 0 && line <= view.state.doc.lines ? { ...lineAt(line), kind, message } : undefined);
    },
    /** `pointer` leads into the arguments of the tool or prompt called `name`. */
    markSchema(name: string, pointer: string, message: string) {
      const path = pointer.split('/').map((part) => part.replaceAll('~1', '/').replaceAll('~0', '~'));
      const field = findSchemaField(view.state, name, path.slice(1));
      setRunMark(
        view,
        field && { from: field.from, to: field.to, kind: 'refused', message: message.replaceAll('`', '') },
      );
    },
    showTypeError() {
      view.focus();
      nextDiagnostic(view);
    },
    destroy: () => view.destroy(),
  };
}
