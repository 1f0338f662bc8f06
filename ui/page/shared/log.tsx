import { Compartment, EditorState, type Range, Text } from '@codemirror/state';
import { Decoration, EditorView, ViewPlugin } from '@codemirror/view';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { plain, spans } from './ansi';
import type { ColumnUnit } from './columns';
import { basics, wording } from './editor';

export interface Place {
  file: string;
  line: number;
  column: number;
  /** By default, bytes. */
  unit?: ColumnUnit;
  severity: 'error' | 'warning' | 'note';
  text: string;
}

export interface LogLine {
  /** One line, which may hold a terminal's colours. */
  text: string;
  kind?: 'step' | 'note' | 'warning' | 'error';
  /** What a click on it opens. */
  place?: Place;
}

interface Props {
  label: string;
  /** Append to it and render again. Another array is another log. */
  lines: readonly LogLine[];
  onOpen?: (place: Place) => void;
}

const NEAR_THE_END = 40;
const changing = new Compartment();

function decorate(view: EditorView, lines: readonly LogLine[], linked: boolean) {
  const { doc } = view.state;
  const last = doc.lineAt(view.viewport.to).number;
  const ranges: Range<Decoration>[] = [];

  for (let number = doc.lineAt(view.viewport.from).number; number <= last; number++) {
    const { text = '', kind = 'output', place } = lines[number - 1] ?? {};
    const { from, length } = doc.line(number);
    const link = place && linked ? ` log-link line-${place.severity}` : '';

    ranges.push(Decoration.line({ class: `log-${kind}${link}` }).range(from));
    for (const span of spans(text).filter(({ to }) => to <= length))
      ranges.push(Decoration.mark({ class: span.classes }).range(from + span.from, from + span.to));
  }
  return Decoration.set(ranges, true);
}

function behaviour({ lines, onOpen }: Props) {
  const open = (view: EditorView) => {
    const cursor = view.state.selection.main;
    const place = lines[view.state.doc.lineAt(cursor.head).number - 1]?.place;

    if (place && cursor.empty) onOpen?.(place);
  };

  return [
    EditorView.decorations.of((view) => decorate(view, lines, onOpen !== undefined)),
    EditorView.domEventObservers({
      // The editor has yet to hear where the click put the cursor.
      click: (_, view) => void setTimeout(open, 0, view),
      keydown: (event, view) => {
        if (event.key === 'Enter') open(view);
      },
    }),
  ];
}

/** Keeps the end in view, from when the user scrolls there until they do anything else. */
const following = ViewPlugin.define((view) => {
  const scroller = view.scrollDOM;
  let follows = true;
  let top = 0;

  // The editor itself scrolls, up too, as it learns the heights of lines.
  for (const name of ['pointerdown', 'keydown'])
    view.dom.addEventListener(name, () => (follows = false));
  scroller.addEventListener('wheel', ({ deltaY }) => (follows &&= deltaY >= 0), { passive: true });
  scroller.addEventListener('scroll', () => {
    const { scrollTop, scrollHeight, clientHeight } = scroller;

    follows ||= scrollTop > top && scrollHeight - scrollTop - clientHeight < NEAR_THE_END;
    top = scrollTop;
  });
  return {
    update({ geometryChanged }) {
      if (geometryChanged)
        requestAnimationFrame(() => {
          if (!follows) return;
          scroller.scrollTop = scroller.scrollHeight;
          // A new editor ignores scrolling until it has heard that it is on the screen.
          view.requestMeasure();
        });
    },
  };
});

function Lines(props: Props & { count: number }) {
  const words = wording(props.label);
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(undefined);

  useLayoutEffect(() => {
    const view = new EditorView({
      parent: parent.current ?? undefined,
      extensions: [
        changing.of(words),
        EditorState.readOnly.of(true),
        EditorView.lineWrapping,
        following,
        basics,
      ],
    });

    editor.current = view;
    return () => view.destroy();
  }, [props.lines]);

  useLayoutEffect(() => {
    const doc = editor.current?.state.doc ?? Text.empty;
    const added = props.lines.slice(doc.lines - 1, props.count).map(({ text }) => plain(text));

    editor.current?.dispatch({
      changes: { from: doc.length, insert: Text.of([...added, '']) },
      effects: changing.reconfigure([words, behaviour(props)]),
    });
  });
  return <div class="editor log" ref={parent} />;
}

/** Text that grows. It fills a flex column. */
export function Log(props: Props) {
  // The array is the same, and only a changed property has the editor rendered again.
  return <Lines {...props} count={props.lines.length} />;
}
