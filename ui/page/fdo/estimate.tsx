// The three columns of a table that show a speed-up: its plot, its figure and its interval.
import type { Axis } from '../shared/axis';
import { times } from '../shared/format';
import type { Estimate } from './result';
import { t } from './words';

export function intervalOf({ low, high }: Estimate): string {
  return low < high ? `${low.toFixed(3)}–${high.toFixed(3)}` : '';
}

function Interval({ axis, estimate }: { axis: Axis; estimate?: Estimate }) {
  const x = (value: number) => `${axis.along(value)}%`;

  return (
    <td class="plot">
      <svg aria-hidden>
        {axis.ticks.map(({ value }) => (
          <line key={value} class="grid" x1={x(value)} x2={x(value)} y2="100%" />
        ))}
        <line class="unity" x1={x(1)} x2={x(1)} y2="100%" />
        {estimate && (
          <>
            <line class="interval" x1={x(estimate.low)} x2={x(estimate.high)} y1="50%" y2="50%" />
            <circle cx={x(estimate.speedup)} cy="50%" r="4.5" />
          </>
        )}
      </svg>
    </td>
  );
}

export function EstimateCells({ axis, estimate }: { axis: Axis; estimate?: Estimate }) {
  return (
    <>
      <Interval axis={axis} estimate={estimate} />
      <td class="number">{estimate && times(estimate.speedup)}</td>
      <td class="number muted">{estimate && intervalOf(estimate)}</td>
    </>
  );
}

export function EstimateHeads({ axis }: { axis: Axis }) {
  return (
    <>
      <td class="plot">
        <svg aria-hidden>
          {axis.ticks.map(({ value, text }) => (
            <text key={value} x={`${axis.along(value)}%`} y="65%">
              {text}
            </text>
          ))}
        </svg>
      </td>
      <th class="number">{t('Speed-up')}</th>
      <th class="number">{t('95% interval')}</th>
    </>
  );
}
