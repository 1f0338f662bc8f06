import { history, historyKeymap } from '@codemirror/commands';
import { StreamLanguage, syntaxHighlighting } from '@codemirror/language';
import { cpp, java } from '@codemirror/legacy-modes/mode/clike';
import { fortran } from '@codemirror/legacy-modes/mode/fortran';
import { python } from '@codemirror/legacy-modes/mode/python';
import { Compartment, EditorState, type Extension } from '@codemirror/state';
import { Decoration, EditorView, keymap, lineNumbers } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import type { Signal } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ColumnUnit } from './columns';
import { basics, wording } from './editor';
import { edits, type Edits, follow, followLine, undoneEdits } from './edits';

const languages = [
  [/\.([ch](c|h|pp|xx|\+\+)?|cuh?|cl|in[cl])$|\/c\+\+\//i, StreamLanguage.define(cpp)],
  [/\.f(or|\d\d)?$/i, StreamLanguage.define(fortran)],
  [/\.java$/, StreamLanguage.define(java)],
  [/\.py$/, StreamLanguage.define(python)],
] as const;

/** Where to put the cursor, in the text as it was before any edits. Each new object scrolls there again. */
export interface Spot {
  line: number;
  column?: number;
  unit?: ColumnUnit;
  /** How the line is marked. */
  mark?: 'current' | 'error' | 'warning' | 'note';
  focus?: boolean;
}

/** What outlasts an editor: the undo history, and where the original text's lines have gone. */
export interface Memory {
  state?: EditorState;
  edits: Signal<Edits | undefined>;
}

export interface SourceProps {
  path: string;
  text: string;
  spot?: Spot;
  /** Gutters and the like. Use Prec.high() for one at the left of the line numbers. */
  extension?: Extension;
  /** With it, the text can be edited. */
  onEdit?: (text: string) => void;
  memory?: Memory;
}

const changing = new Compartment();
const marking = new Compartment();

/** CodeMirror would scroll all that is around the editor too. */
const centring = EditorView.scrollHandler.of((view, { head }, { y }) => {
  if (y !== 'center') return false;

  const { top, height } = view.lineBlockAt(head);

  view.scrollDOM.scrollTop = top + (height - view.scrollDOM.clientHeight) / 2;
  return true;
});

function newState(path: string, text: string): EditorState {
  return EditorState.create({
    doc: text,
    extensions: [
      // An edit must leave the line endings as they were, even mixed ones.
      EditorState.lineSeparator.of(/\r\n/.test(text) && !/(^|[^\r])\n/.test(text) ? '\r\n' : '\n'),
      lineNumbers(),
      changing.of([]),
      marking.of([]),
      history(),
      edits,
      undoneEdits,
      centring,
      keymap.of(historyKeymap),
      languages.find(([name]) => name.test(path))?.[1] ?? [],
      syntaxHighlighting(classHighlighter),
      basics,
    ],
  });
}

function show(view: EditorView, spot: Spot | undefined): void {
  const made = view.state.field(edits);

  if (spot === undefined || spot.line < 1 || spot.line > made.original.lines) {
    view.dispatch({ effects: marking.reconfigure([]) });
    return;
  }

  const anchor = follow(made, spot.line, spot.column, spot.unit);
  const marked = Decoration.line({ class: `line-${spot.mark ?? 'note'}` });
  const mark = EditorView.decorations.compute([edits], (state) =>
    Decoration.set(marked.range(state.doc.line(followLine(state.field(edits), spot.line)).from)),
  );

  view.dispatch({
    selection: { anchor },
    effects: [marking.reconfigure(mark), EditorView.scrollIntoView(anchor, { y: 'center' })],
  });
  if (spot.focus) view.focus();
}

/** Highlighted source. It fills a flex column. */
export function Source({ path, text, spot, extension, onEdit, memory }: SourceProps) {
  const words = wording(path);
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(undefined);

  useLayoutEffect(() => {
    const view = new EditorView({ parent: parent.current ?? undefined, extensions: basics });

    editor.current = view;
    return () => view.destroy();
  }, []);
  useLayoutEffect(() => {
    const state = memory?.state?.sliceDoc() === text ? memory.state : newState(path, text);

    editor.current?.setState(state);
    if (memory) memory.edits.value = state.field(edits);
  }, [path, text]);
  useLayoutEffect(() => {
    editor.current?.dispatch({
      effects: changing.reconfigure([
        extension ?? [],
        words,
        EditorState.readOnly.of(onEdit === undefined),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (!docChanged) return;
          if (memory) [memory.state, memory.edits.value] = [state, state.field(edits)];
          onEdit?.(state.sliceDoc());
        }),
      ]),
    });
  });
  useLayoutEffect(() => {
    if (editor.current) show(editor.current, spot);
  }, [path, text, spot]);
  return <div class="editor source" ref={parent} />;
}
