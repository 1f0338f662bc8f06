import '../fdo/fdo.css';

import { Fragment } from 'preact';
import { EstimateCells, EstimateHeads } from '../fdo/estimate';
import { FigureTable, resourceKinds } from '../fdo/figures';
import { type OutcomeProps, Staged } from '../fdo/outcome';
import type { Estimate, Resources, Workload } from '../fdo/result';
import { ProfileDrawing } from '../profile/drawing';
import { speedupAxis } from '../shared/axis';
import { figure, percent, times } from '../shared/format';
import { Alert, Card } from '../shared/widgets';
import type { Explanation } from '../viewer/types';
import { t } from './words';

// What `tunan compare --json` prints; docs/json.md describes it.
interface Side extends Estimate, Resources {
  name: string;
  median: number;
  unit: string;
  agrees: boolean;
  explanation?: Explanation | null;
  workloads: (Workload & { median: number })[];
}

interface Comparison {
  sides: [Side, ...Side[]];
}

function verdictOf({ name, speedup, low, high }: Side, { name: first }: Side): string {
  if (low > 1)
    return t('{name} is {speedup} as fast as {first}.', { name, first, speedup: times(speedup) });
  if (high < 1)
    return t('{name} is {share} slower than {first}.', {
      name,
      first,
      share: percent(1 / speedup - 1),
    });
  return t('{name} and {first} show no clear difference.', { name, first });
}

function classOf({ low, high }: Estimate): string {
  if (low > 1) return 'done';
  return high < 1 ? 'interrupted' : '';
}

function Sides({ sides }: Comparison) {
  const partsOf = ({ workloads }: Side) => (workloads.length > 1 ? workloads : []);
  const axis = speedupAxis(
    sides.flatMap((side) => [side, ...partsOf(side)]).flatMap(({ low, high }) => [low, high]),
  );

  return (
    <Card title={t('Sides')} class="candidates figures comparison">
      <table>
        <thead>
          <tr>
            <td />
            <th class="number">{t('Median')}</th>
            <EstimateHeads axis={axis} />
          </tr>
        </thead>
        <tbody>
          {sides.map((side, index) => (
            <Fragment key={index}>
              <tr class={classOf(side)}>
                <th scope="row">{side.name}</th>
                <td class="number">{figure(side.median, side.unit)}</td>
                <EstimateCells axis={axis} estimate={side} />
              </tr>
              {partsOf(side).map((part, row) => (
                <tr key={row} class={`part ${classOf(part)}`}>
                  <th scope="row">{part.command}</th>
                  <td class="number">{figure(part.median, part.unit)}</td>
                  <EstimateCells axis={axis} estimate={part} />
                </tr>
              ))}
            </Fragment>
          ))}
        </tbody>
      </table>
    </Card>
  );
}

function Report({ sides }: Comparison) {
  const [first, ...others] = sides;
  const kinds = resourceKinds().filter(([key]) => first[key] > 0);

  return (
    <div class="stack report">
      {others.map((side, index) => (
        <p key={index} class={`verdict row ${side.low > 1 ? 'won' : ''}`} role="status">
          {verdictOf(side, first)}
        </p>
      ))}
      {others.some(({ agrees }) => !agrees) && (
        <Alert kind="warning" text={t('Their results are not known to agree.')} />
      )}
      <Sides sides={sides} />
      <FigureTable
        title={t('Resources')}
        heads={kinds.map(([, name]) => name)}
        rows={sides.map((side) => [side.name, ...kinds.map(([key, , show]) => show(side[key]))])}
      />
      {others.map(
        ({ name, explanation }, index) =>
          explanation && (
            <Card key={index} title={`${first.name} → ${name}`}>
              <ProfileDrawing of={explanation} />
            </Card>
          ),
      )}
    </div>
  );
}

export function ComparisonOutcome(props: OutcomeProps) {
  const result = props.transcript.result as Comparison | undefined;

  return <Staged {...props} label={t('Comparison')} report={result && <Report {...result} />} />;
}
