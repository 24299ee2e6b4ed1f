// Marks the place that running the file pointed to. Type errors are marked apart from this, as diagnostics.
import { StateEffect, StateField } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView } from '@codemirror/view';

/** Only `broken` is a fault for certain. A `throw` or a schema that refuses may be doing its job. */
export type MarkKind = 'broken' | 'thrown' | 'refused';
type Mark = { from: number; to: number; kind: MarkKind; message: string };

const replaceMark = StateEffect.define<DecorationSet>();

export const runMark = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (marks, change) => change.effects.find((it) => it.is(replaceMark))?.value ?? marks.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

export function setRunMark(view: EditorView, mark: Mark | undefined): void {
  if (mark && mark.from < mark.to) {
    const decoration = Decoration.mark({ class: `cm-${mark.kind}`, attributes: { title: mark.message } });
    view.dispatch({ effects: replaceMark.of(Decoration.set(decoration.range(mark.from, mark.to))) });
  } else if (view.state.field(runMark).size > 0) {
    view.dispatch({ effects: replaceMark.of(Decoration.none) });
  }
}
