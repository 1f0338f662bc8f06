// An array of numbers: the choice of a slice, its chart, and the statistics of the whole.
import './arrays.css';

import { useState } from 'preact/hooks';
import { useLoading } from '../shared/hooks';
import { Alert, Busy, Empty } from '../shared/widgets';
import { Chart } from './charts';
import { Hint, Line } from './parts';
import { drawn } from './place';
import type { Frame } from './protocol';
import type { Run } from './run';
import type { Drawing, Range } from './slices';
import { formatRange, parseRange, short, subscript, withRange, zoomTo } from './slices';
import { t } from './words';

type Figure = { value: number; at: number[] } | null;

interface Statistics {
  count: number;
  mean: number | null;
  minimum: Figure;
  maximum: Figure;
  nans: Figure;
  infinities: Figure;
}

interface Props {
  run: Run;
  frame: Frame;
}

function useArray<T>({ run, frame }: Props, command: string, slice?: Range[]) {
  const { expression } = drawn.value;

  return useLoading(
    () => run.job.request<T>(command, { expression, slice, frameId: frame.id, context: 'watch' }),
    expression,
    JSON.stringify([slice, frame.id, run.edition.value]),
  );
}

function choose(slice?: Range[]): void {
  drawn.value = { ...drawn.value, slice };
}

function Ranges({ drawing }: { drawing: Drawing }) {
  const [mistaken, setMistaken] = useState<string>();
  const enter = (text: string, dimension: number, bounds: Range) => {
    const range = parseRange(text, bounds);

    setMistaken(range ? undefined : text);
    if (range) choose(withRange(drawing.slice, dimension, range));
  };

  return (
    <>
      <div class="ranges">
        {drawing.bounds.map((bounds, dimension) => (
          <div
            key={dimension}
            title={t('An index, or FIRST:LAST, within {range}', { range: formatRange(bounds) })}
          >
            <Line
              label={t('Dimension {number}', { number: dimension + 1 })}
              value={formatRange(drawing.slice[dimension] ?? bounds)}
              onEnter={(text) => enter(text, dimension, bounds)}
            />
          </div>
        ))}
      </div>
      {mistaken !== undefined && (
        <Alert text={t('{text} is neither an index nor FIRST:LAST.', { text: mistaken })} />
      )}
    </>
  );
}

function Figures({ drawing, ...props }: Props & { drawing: Drawing }) {
  const { value, error } = useArray<Statistics>(props, 'tunan/statistics');
  const row = (title: string, figure: Figure, kind?: string) => (
    <tr>
      <th>
        {kind && <i class={kind} />}
        {title}
      </th>
      <td>
        {figure ? short(figure.value) : kind ? 0 : '–'}{' '}
        {figure && (
          <button
            class="text"
            title={t('Show the first')}
            onClick={() => choose(zoomTo(drawing, figure.at))}
          >
            {subscript(drawing, figure.at)}
          </button>
        )}
      </td>
    </tr>
  );

  if (value === undefined) return <Hint>{error ?? '…'}</Hint>;
  return (
    <table aria-label={t('The whole array')}>
      <tbody>
        {row(t('Minimum'), value.minimum)}
        {row(t('Maximum'), value.maximum)}
        <tr>
          <th>{t('Mean')}</th>
          <td>{value.mean === null ? '–' : short(value.mean)}</td>
        </tr>
        {row('NaN', value.nans, 'nan')}
        {row(t('Infinite'), value.infinities, 'infinity')}
      </tbody>
    </table>
  );
}

function Shown(props: Props) {
  const { expression, slice } = drawn.value;
  const { value: drawing, error } = useArray<Drawing>(props, 'tunan/array', slice);
  const reset = slice && <button onClick={() => choose()}>{t('Reset the slice')}</button>;

  if (error !== undefined) return <Alert text={error}>{reset}</Alert>;
  if (drawing === undefined) return <Busy />;

  const { shape, rows, columns } = drawing;
  const perCell = (rows?.step ?? 1) * (columns?.step ?? 1);

  return (
    <div class="drawn">
      <Chart drawing={drawing} name={expression} onChoose={(at) => choose(zoomTo(drawing, at))} />
      <aside>
        <code>{shape}</code>
        <Ranges drawing={drawing} />
        <Figures {...props} drawing={drawing} />
        {drawing.complex && <Hint>{t('Complex numbers count by their magnitude.')}</Hint>}
        {perCell > 1 && (
          <Hint>
            {t('Each cell shows the extremes of {count} elements. Click one to zoom in.', {
              count: perCell,
            })}
          </Hint>
        )}
        {reset}
      </aside>
    </div>
  );
}

export function Arrays(props: Props) {
  return (
    <>
      <div class="bar">
        <Line
          label={t('An array of numbers')}
          value={drawn.value.expression}
          onEnter={(expression) => (drawn.value = { expression })}
        />
      </div>
      {drawn.value.expression === '' ? (
        <Empty icon="search" title={t('Draw an array')}>
          {t('Name one above, or use the button beside it. For a pointer, write *p@COUNT.')}
        </Empty>
      ) : (
        <Shown {...props} />
      )}
    </>
  );
}
