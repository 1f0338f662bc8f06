import { Prec } from '@codemirror/state';
import { Decoration, EditorView, gutter, GutterMarker } from '@codemirror/view';
import { useMemo } from 'preact/hooks';
import { get } from '../shared/api';
import { percent } from '../shared/format';
import { useLoading } from '../shared/hooks';
import { shortPath } from '../shared/project';
import { Source } from '../shared/source';
import { EncodingNote, type SourceText } from '../shared/source-file';
import { Card, Loaded } from '../shared/widgets';
import type { HotLine } from './result';
import { t } from './words';

const SHADES = 5;

class Share extends GutterMarker {
  constructor(readonly text: string) {
    super();
  }

  override toDOM(): Node {
    return document.createTextNode(this.text);
  }
}

/** `lines` are one file's, the hottest first. */
function heatOf(lines: readonly HotLine[], total: number) {
  const shares = new Map(
    lines.map(({ line, samples }) => [line, new Share(percent(samples / total))]),
  );
  const shade = (samples: number) =>
    Decoration.line({
      class: `heat-${Math.ceil(SHADES * Math.sqrt(samples / (lines[0]?.samples ?? 1)))}`,
    });

  return [
    Prec.high(
      gutter({
        class: 'heat-gutter',
        lineMarker: (view, { from }) => shares.get(view.state.doc.lineAt(from).number) ?? null,
      }),
    ),
    EditorView.decorations.compute(['doc'], ({ doc }) =>
      Decoration.set(
        lines
          .filter(({ line }) => line <= doc.lines)
          .map(({ line, samples }) => shade(samples).range(doc.line(line).from)),
        true,
      ),
    ),
  ];
}

export function Heat(props: {
  lines: readonly HotLine[];
  samples: number;
  run: number;
  place: { file: string; line: number };
  onMove: (place: HotLine) => void;
}) {
  const { lines, samples, run, place } = props;
  const source = useLoading(() => get<SourceText>('source', { path: place.file, run }), place.file);
  const extension = useMemo(
    () =>
      heatOf(
        lines.filter(({ file }) => file === place.file),
        samples,
      ),
    [lines, place.file],
  );
  const files = new Map<string, number>();

  for (const line of lines) files.set(line.file, (files.get(line.file) ?? 0) + line.samples);

  const move = (wanted: string) =>
    props.onMove(lines.find(({ file }) => file === wanted) as HotLine);
  const picker = (
    <select
      aria-label={t('File')}
      value={place.file}
      onInput={({ currentTarget }) => move(currentTarget.value)}
    >
      {[...files]
        .sort((a, b) => b[1] - a[1])
        .map(([file, count]) => (
          <option key={file} value={file}>
            {`${shortPath(file)} (${percent(count / samples)})`}
          </option>
        ))}
    </select>
  );

  return (
    <Card title={t('Samples by line')} tools={picker} class="heat">
      <Loaded from={source}>
        {(file) => (
          <>
            <EncodingNote source={file} />
            <Source path={place.file} text={file.text} spot={place} extension={extension} />
          </>
        )}
      </Loaded>
    </Card>
  );
}
