// Where the places of a text have gone since it was opened.
import { invertedEffects } from '@codemirror/commands';
import { type ChangeDesc, StateEffect, StateField, type Text } from '@codemirror/state';
import { type ColumnUnit, offsetOf } from './columns';

export interface Edits {
  original: Text;
  current: Text;
  changes: ChangeDesc;
}

/** Undoing a deletion is an insertion, which would not bring back the places within it. */
const restore = StateEffect.define<Edits>();

export const edits: StateField<Edits> = StateField.define<Edits>({
  create: (state) => ({ original: state.doc, current: state.doc, changes: state.changes().desc }),
  update(old, { docChanged, effects, changes, newDoc }) {
    if (!docChanged) return old;

    // Edits that are undone together come newest first.
    const restored = effects.findLast((effect) => effect.is(restore))?.value;

    return restored ?? { ...old, current: newDoc, changes: old.changes.composeDesc(changes.desc) };
  },
});

export const undoneEdits = invertedEffects.of(({ docChanged, startState }) =>
  docChanged ? [restore.of(startState.field(edits))] : [],
);

/** Where a place of the original text is now. With no column, it is the line's first word. */
export function follow(
  { original, changes }: Edits,
  line: number,
  column = 0,
  unit: ColumnUnit = 'bytes',
): number {
  const { from, text } = original.line(Math.min(Math.max(line, 1), original.lines));
  const offset = column > 0 ? offsetOf(text, column, unit) : Math.max(text.search(/\S/), 0);

  return changes.mapPos(from + offset, 1);
}

/** The number that a line of the original text has now. */
export function followLine(made: Edits, line: number): number {
  return made.current.lineAt(follow(made, line)).number;
}
