// CodeMirror, bound to the bench. It takes over from a plain text area, with its text, cursor and focus.
import { autocompletion } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { javascript } from '@codemirror/lang-javascript';
import { bracketMatching, indentOnInput, syntaxHighlighting } from '@codemirror/language';
import { diagnosticCount, setDiagnostics } from '@codemirror/lint';
import { EditorState } from '@codemirror/state';
import { EditorView, highlightActiveLineGutter, keymap, lineNumbers } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import { completeSdkNames } from './completions';
import { findSchemaField } from './schema-field';

const MIN_SHARED_CHARACTERS = 300;

export function createEditor(plain: HTMLTextAreaElement, onChange: (text: string) => void) {
  const stateFor = (doc: string, label: string) => {
    const language = javascript({ typescript: true });
    return EditorState.create({
      doc,
      // Tab is left alone, so that it always moves the focus on.
      extensions: [
        lineNumbers(),
        highlightActiveLineGutter(),
        history(),
        indentOnInput(),
        bracketMatching(),
        syntaxHighlighting(classHighlighter),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        label === 'Your request' ? [] : [language, autocompletion({ icons: false })],
        language.language.data.of({ autocomplete: completeSdkNames }),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
        EditorView.updateListener.of((update) => update.docChanged && onChange(update.state.doc.toString())),
      ],
    });
  };

  const view = new EditorView({ state: stateFor(plain.value, plain.getAttribute('aria-label') ?? '') });
  const hadFocus = document.activeElement === plain;
  if (hadFocus) view.dispatch({ selection: { anchor: plain.selectionStart, head: plain.selectionEnd } });
  plain.replaceWith(view.dom);
  if (hadFocus) view.focus();

  return {
    show(text: string, label: string) {
      const before = view.state.doc.toString();
      if (text === before && label === view.contentDOM.getAttribute('aria-label')) return;
      view.setState(stateFor(text, label));
      // A variant of the file that was open is shown where it begins to differ.
      const difference = text.split('').findIndex((letter, at) => letter !== before[at]);
      const start = difference > MIN_SHARED_CHARACTERS ? Math.min(difference, view.state.doc.length) : 0;
      view.dispatch({ selection: { anchor: start }, effects: EditorView.scrollIntoView(start, { y: 'center' }) });
    },
    /** Line 0 clears the mark. */
    mark(number: number, message: string) {
      if (number === 0 && diagnosticCount(view.state) === 0) return;
      const line = number > 0 && number <= view.state.doc.lines ? view.state.doc.line(number) : undefined;
      const indent = line?.text.search(/\S|$/) ?? 0;
      const marks = line ? [{ from: line.from + indent, to: line.to, severity: 'error' as const, message }] : [];
      view.dispatch(setDiagnostics(view.state, marks));
    },
    /** `pointer` leads into the arguments of the tool or prompt called `name`. */
    markSchema(name: string, pointer: string, message: string) {
      const path = pointer.split('/').map((part) => part.replaceAll('~1', '/').replaceAll('~0', '~'));
      const field = findSchemaField(view.state, name, path.slice(1));
      const marks = field
        ? [{ from: field.from, to: field.to, severity: 'info' as const, message: message.replaceAll('`', '') }]
        : [];
      view.dispatch(setDiagnostics(view.state, marks));
    },
    destroy: () => view.destroy(),
  };
}
