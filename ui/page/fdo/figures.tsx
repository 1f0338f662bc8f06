import { bytes, figure, percent, times } from '../shared/format';
import { Card } from '../shared/widgets';
import { intervalOf } from './estimate';
import type { FdoResult, Resources } from './result';
import { t } from './words';

/** Each one's name, and how it is written. */
export function resourceKinds(): [keyof Resources, string, (value: number) => string][] {
  return [
    ['cpu_seconds', t('Processor time'), (value) => figure(value, 's')],
    ['peak_memory', t('Peak memory'), bytes],
    ['file_size', t('File size'), bytes],
  ];
}

function rowsOf({ workloads = [], resources }: FdoResult): string[][] {
  if (!resources) return [];
  const { baseline, winner } = resources;

  return [
    ...workloads.map((one) => [
      one.command,
      figure(one.baseline, one.unit),
      figure(one.winner, one.unit),
      times(one.speedup) + (intervalOf(one) && ` (${intervalOf(one)})`),
    ]),
    ...resourceKinds()
      .filter(([key]) => baseline[key] > 0)
      .map(([key, name, show]) => [
        name,
        show(baseline[key]),
        show(winner[key]),
        (winner[key] < baseline[key] ? '' : '+') + percent(winner[key] / baseline[key] - 1),
      ]),
  ];
}

/** A row's first cell names it. Those beyond the heads are left out. */
export function FigureTable(props: { title: string; heads: string[]; rows: string[][] }) {
  const { heads, rows } = props;

  return rows.length === 0 ? null : (
    <Card title={props.title} class="candidates figures">
      <table>
        <thead>
          <tr>
            <td />
            {heads.map((head) => (
              <th key={head} class="number">
                {head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([name, ...cells], row) => (
            <tr key={row}>
              <th scope="row">{name}</th>
              {heads.map((head, index) => (
                <td key={head} class="number">
                  {cells[index]}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  );
}

/** What the ratios come to in seconds and bytes. */
export function Figures({ result }: { result: FdoResult }) {
  const heads = [t('baseline'), ...(result.kept === 'baseline' ? [] : [t('Kept'), t('Change')])];

  return <FigureTable title={t('Figures')} heads={heads} rows={rowsOf(result)} />;
}
