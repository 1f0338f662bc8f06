/** The words as a POSIX shell reads them back, quoted only where they must be. */
export function joinWords(words: readonly string[]): string {
  return words
    .map((word) => (/^[\w%+,./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(' ');
}

export function unquote(word: string): string {
  return word.replace(/'[^']*'|"(?:[^"\\]|\\.)*"|\\./gs, (piece) => {
    if (piece.startsWith('\\')) return piece.slice(1);
    const inside = piece.slice(1, -1);
    return piece.startsWith('"') ? inside.replace(/\\([$`"\\])/g, '$1') : inside;
  });
}

/** Undoes a shell's quoting, and expands nothing. A quote that is never closed is itself. */
export function splitWords(line: string): string[] {
  return (line.match(/(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\S)+/gs) ?? []).map(unquote);
}

/** `[flag, value]`, or nothing for an empty value. */
export function option(flag: string, value = ''): string[] {
  return value.trim() === '' ? [] : [flag, value.trim()];
}
