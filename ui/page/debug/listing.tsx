// The source pane: a file, its breakpoints in the gutter, and values under the pointer.
import { type Extension, Prec } from '@codemirror/state';
import { type EditorView, gutter, GutterMarker, hoverTooltip, keymap } from '@codemirror/view';
import { useEffect, useMemo } from 'preact/hooks';
import { get } from '../shared/api';
import { useLoading } from '../shared/hooks';
import { endings } from '../shared/jobs';
import { language } from '../shared/language';
import { project, shortPath } from '../shared/project';
import { Source } from '../shared/source';
import { EncodingNote, type SourceText } from '../shared/source-file';
import { Empty, Loaded } from '../shared/widgets';
import { removeEntries } from './breakpoints';
import { dotClass, entriesOf, type Entry, lineIn } from './marks';
import { reveal, shown } from './place';
import { changeMarks, currentRun, type Run } from './run';
import { t } from './words';

class Dot extends GutterMarker {
  constructor(override elementClass: string) {
    super();
  }

  override eq(other: Dot): boolean {
    return other.elementClass === this.elementClass;
  }
}

function breakpointGutter(
  path: string,
  entries: Entry[],
  running: boolean,
  here?: number,
): Extension {
  const at = (line: number) => entries.filter((entry) => lineIn(path, entry) === line);
  const toggle = (view: EditorView, position: number) => {
    const line = view.state.doc.lineAt(position).number;

    if (at(line).length > 0) removeEntries(at(line));
    else changeMarks([], [{ place: path, line }]);
    return true;
  };

  return Prec.high([
    gutter({
      class: 'breakpoints',
      renderEmptyElements: true,
      lineMarker(view, { from }) {
        const line = view.state.doc.lineAt(from).number;
        const [entry] = at(line);

        return new Dot(`${entry ? dotClass(entry, running) : ''} ${line === here ? 'here' : ''}`);
      },
      domEventHandlers: { mousedown: (view, { from }) => toggle(view, from) },
    }),
    keymap.of([{ key: 'F9', run: (view) => toggle(view, view.state.selection.main.head) }]),
  ]);
}

const values = hoverTooltip(async (view, position) => {
  const run = currentRun();
  const word = view.state.wordAt(position);
  const frameId = run?.live ? run.frame.value?.id : undefined;

  if (run === undefined || word === null || frameId === undefined) return null;

  // Names and members only, so that pointing at something never runs it.
  const before = view.state.sliceDoc(view.state.doc.lineAt(position).from, word.to);
  const member = /\.f(or|\d\d)?$/i.test(shown.value?.path ?? '') ? '%' : '\\.|->';
  const expression = new RegExp(`\\b[A-Za-z_]\\w*((${member})\\w+)*$`).exec(before)?.[0];
  const answer = await run.job
    .request<{ result: string }>('evaluate', { expression, frameId, context: 'hover' })
    .catch(() => undefined);
  const dom = Object.assign(document.createElement('code'), {
    textContent: `${expression ?? ''} = ${answer?.result ?? ''}`,
  });

  return answer?.result
    ? { pos: word.from, end: word.to, above: true, create: () => ({ dom }) }
    : null;
});

function Text({ path, run }: { path: string; run?: Run }) {
  const file = useLoading(
    () => get<SourceText>('source', { path }),
    path,
    `${endings('build')} ${run?.job.id ?? ''}`,
  );
  const running = run?.live === true;
  const entries = entriesOf(running ? run.state.value?.breakpoints : []);
  const frame = running ? run.frame.value : undefined;
  const here = frame?.source?.path === path ? frame.line : undefined;
  const extension = useMemo(
    () => [breakpointGutter(path, entries, running, here), values],
    [path, JSON.stringify(entries), running, here],
  );
  const spot = shown.value?.spot;

  return (
    <Loaded from={file}>
      {(source) => (
        <>
          <EncodingNote source={source} />
          <Source
            path={path}
            text={source.text}
            extension={extension}
            spot={spot?.mark === 'current' && here === undefined ? undefined : spot}
          />
        </>
      )}
    </Loaded>
  );
}

function likeliest(files: string[]): string | undefined {
  return (
    files.find((file) => /(^|\/)(main|app|firmware)\.\w+$/i.test(file)) ??
    files.find((file) => !file.endsWith('.h'))
  );
}

export function Listing({ run }: { run?: Run }) {
  const listed = useLoading(() => get<string[]>('files'), '', endings('build', 'init'));
  const files = listed.value ?? [];
  const frame = run?.live ? run.frame.value : undefined;
  const whole = (file: string) => (file.startsWith('/') ? file : `${project.value.folder}/${file}`);
  const first = likeliest(files);
  const path = shown.value?.path ?? (first && whole(first));
  const name = shortPath(path ?? '');

  // Another language has the editor lay itself out afresh, and lose its place.
  useEffect(() => {
    if (frame?.source) reveal(frame.source.path, frame.line, 'current');
  }, [frame, language.value]);
  return (
    <section class="card listing" aria-label={t('Source')}>
      <header>
        <select
          class="mono"
          aria-label={t('File')}
          value={name}
          disabled={path === undefined}
          onInput={({ currentTarget }) => reveal(whole(currentTarget.value))}
        >
          {(files.includes(name) ? files : [name, ...files]).map((file) => (
            <option key={file}>{file}</option>
          ))}
        </select>
        <small class="grow clip">
          {frame && !frame.source
            ? t('{name} has no source here. Choose another frame, or see Disassembly.', {
                name: frame.name,
              })
            : t('Click left of a line, or press F9, to stop there.')}
        </small>
      </header>
      {path === undefined ? (
        <Loaded from={listed}>
          {() => (
            <Empty icon="debug" title={t('No source in this folder')}>
              {t('Start a program that was built with -g. Its source shows here when it stops.')}
            </Empty>
          )}
        </Loaded>
      ) : (
        <Text path={path} run={run} />
      )}
    </section>
  );
}
