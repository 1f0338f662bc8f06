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

/** Joins the lines that a backslash continues, as a shell does. */
export function unfold(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(/'[^']*'|\\./gs, (piece) => (piece === '\\\n' ? '' : piece));
}

const [SCRIPT_START, SCRIPT_END] = [String.raw`eval "$(printf '%s\n' `, ')"'];

/** One line that does in a shell just what the script does. */
export function packScript(script: string): string {
  const line = unfold(script.trim());

  return line.includes('\n')
    ? SCRIPT_START + joinWords(script.trim().split(/\r?\n/)) + SCRIPT_END
    : line;
}

/** The script that packScript() made this line of, or else the line. */
export function unpackScript(line: string): string {
  const script = splitWords(line.slice(SCRIPT_START.length, -SCRIPT_END.length)).join('\n');

  return packScript(script) === line ? script : line;
}
