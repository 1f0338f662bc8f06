// The redirections in a command line, as a shell reads them.
import { unquote } from '../shared/shell-words';

const NAMES = ['stdin', 'stdout', 'stderr'] as const;
const TOKEN = /(\d*[<>][<>&|]*|&>>?|[|&;]+)|(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s<>|&;])+/gs;

export interface Parsed {
  words: string[];
  /** As a launch request has them. */
  streams: { stdin?: string; stdout?: string; stderr?: string; append?: string[] };
  /** The first operator that lacks its file, or that needs a real shell. */
  refused?: string;
}

type Files = ({ path: string; appended: boolean } | undefined)[];

function redirect(files: Files, operator: string, path: string): boolean {
  const file = { path, appended: operator.endsWith('>>') };

  if (/^0?<$/.test(operator)) files[0] = file;
  else if (/^1?>>?$/.test(operator)) files[1] = file;
  else if (/^2>>?$/.test(operator)) files[2] = file;
  else if (/^&>>?$/.test(operator)) files[1] = files[2] = file;
  else if (operator === '2>&' && path === '1') files[2] = files[1];
  else if (/^1?>&$/.test(operator) && path === '2') files[1] = files[2];
  else return false;
  return true;
}

export function parseCommand(line: string): Parsed {
  const tokens = [...line.matchAll(TOKEN)];
  const files: Files = [];
  const parsed: Parsed = { words: [], streams: {} };

  for (let token; (token = tokens.shift());) {
    const [text, operator] = token;

    if (operator === undefined) {
      parsed.words.push(unquote(text));
      continue;
    }

    const [word = '', another] = tokens.shift() ?? [];

    if (unquote(word) === '' || another || !redirect(files, operator, unquote(word)))
      parsed.refused ??= operator;
  }
  NAMES.forEach((name, index) => {
    if (files[index]) parsed.streams[name] = files[index].path;
    if (files[index]?.appended) (parsed.streams.append ??= []).push(name);
  });
  return parsed;
}
