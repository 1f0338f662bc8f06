// Seeded properties of the page's parsers, with the real shell as the judge of quoting.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { parseCommand } from '../../ui/page/debug/streams';
import { plain, spans } from '../../ui/page/shared/ansi';
import { joinWords, packScript, splitWords, unpackScript } from '../../ui/page/shared/shell-words';

let seed = 1;

function below(limit: number): number {
  seed = (seed * 48271) % 2147483647;
  return seed % limit;
}

function textOf(pieces: readonly string[], most: number): string {
  return Array.from({ length: below(most) }, () => pieces[below(pieces.length)]).join('');
}

function asTheShellReads(line: string): string[] {
  return execFileSync('sh', ['-c', `printf '%s\\0' ${line}`], { encoding: 'utf8' })
    .split('\0')
    .slice(0, -1);
}

const awkward = ['a', ' ', "'", '"', '\\', '$x', '*', '~', '\n', '图', '-', '=', '#'];
const words = Array.from({ length: 2000 }, () => textOf(awkward, 6));

assert.deepEqual(asTheShellReads(joinWords(words)), words);
assert.deepEqual(splitWords(joinWords(words)), words);

const operators = Array.from(
  { length: 500 },
  () => `a${textOf([...awkward, '<', '>', '|', '&'], 6)}`,
);
const [input = '', output = '', ...rest] = operators;

assert.deepEqual(
  parseCommand(`<${joinWords([input])} ${joinWords(rest)}>> ${joinWords([output])} 2>&1`),
  {
    words: rest,
    streams: { stdin: input, stdout: output, stderr: output, append: ['stdout', 'stderr'] },
  },
);
assert.deepEqual(parseCommand('a2>b 2>c 1>&2').streams, { stdout: 'c', stderr: 'c' });
assert.deepEqual(parseCommand('a 2>&1 >b').streams, { stdout: 'b' });
for (const line of ['a <', 'a > > b', 'a << b', 'a 3> b', 'a; b', 'a &'])
  assert(parseCommand(line).refused, line);

const typed = textOf(['a', ' ', '\t', `'b "c'`, `"d' \\"e\\\\ \\f"`, '\\ ', "''", "\\'"], 5000);
assert.deepEqual(splitWords(typed), asTheShellReads(typed));

for (let round = 0; round < 20; round++) {
  const script = `cat <<'END'\n${textOf([...awkward, '%', ')'], 40)}\nEND\necho a \\\n  b # c`;
  const run = (text: string) => execFileSync('sh', ['-c', text], { encoding: 'utf8' });

  assert(!packScript(script).includes('\n'));
  assert.equal(run(packScript(script)), run(script));
  assert.equal(unpackScript(packScript(script)), script);
}

const fromGcc =
  '\x1b[01m\x1b[Ka.c:1:\x1b[m\x1b[K \x1b[01;31m\x1b[Kerror: \x1b[m\x1b[K\x1b]8;;x\x07y';
assert.equal(plain(fromGcc), 'a.c:1: error: y');
assert.deepEqual(spans(fromGcc), [
  { from: 0, to: 6, classes: 'ansi-bold' },
  { from: 7, to: 14, classes: 'ansi-bold ansi-1' },
]);

for (let round = 0; round < 5000; round++) {
  const line = textOf(
    ['\x1b', '[', ']', '1', '31', '38;5;', ';', 'm', '\x1b[32m', 'K', 'é', '\x07'],
    12,
  );
  let end = 0;

  assert(!plain(line).includes('\x1b'));
  for (const { from, to } of spans(line)) {
    assert(end <= from && from < to && to <= plain(line).length, JSON.stringify(line));
    end = to;
  }
}
