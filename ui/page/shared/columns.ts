// Compilers count a line's columns in their own units, and the editor in UTF-16.

/** `display` is a terminal's: a tab goes to the next multiple of 8, and Chinese takes two. */
export type ColumnUnit = 'bytes' | 'display';

const TAB_STOP = 8;
const WIDE =
  /[\u1100-\u115f\u2e80-\u303e\u3041-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff01-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}\p{Emoji_Presentation}]/u;

function widthOf(character: string, before: number, unit: ColumnUnit): number {
  if (unit === 'bytes') return new TextEncoder().encode(character).length;
  if (character === '\t') return TAB_STOP - (before % TAB_STOP);
  return /\p{Mn}/u.test(character) ? 0 : WIDE.test(character) ? 2 : 1;
}

/** The offset in `line` of a column, which counts from 1. */
export function offsetOf(line: string, column: number, unit: ColumnUnit): number {
  let [offset, before] = [0, 0];

  for (const character of line) {
    before += widthOf(character, before, unit);
    if (before >= column) break;
    offset += character.length;
  }
  return offset;
}

/** The column at which a compiler's excerpt, such as `    |   ~~^~`, points; or else 0. */
export function caretColumn(line: string): number {
  return /^ +\| ([ ~]*\^)/.exec(line)?.[1]?.length ?? 0;
}
