import { Fragment } from 'preact';
import { type Axis, speedupAxis } from '../shared/axis';
import { bytes } from '../shared/format';
import { Card } from '../shared/widgets';
import { EstimateCells, EstimateHeads } from './estimate';
import type { Candidate, Estimate, FdoResult } from './result';
import { t } from './words';

/** Its class, and its words. */
function outcomeOf(candidate: Candidate, kept: string): [string, string] {
  const rejections = {
    build: 'Did not build',
    check: 'Failed the check',
    output: 'Changed the output',
  } as const;

  if (candidate.rejected !== null) return ['failed', t(rejections[candidate.rejected])];
  if (candidate.name === kept) return ['done', t('Kept')];
  if (candidate.speedup === null) return ['', t('Not timed')];
  if (candidate.high < 1) return ['interrupted', t('Slower')];
  if (candidate.low <= 1) return ['', t('No clear gain')];
  return kept === 'baseline' ? ['', t('Not proved')] : ['running', t('Faster')];
}

function Row(props: {
  name: string;
  axis: Axis;
  estimate?: Estimate;
  size: number;
  outcome: [string, string];
}) {
  const { estimate, outcome } = props;

  return (
    <tr class={outcome[0]}>
      <th scope="row">{props.name}</th>
      <EstimateCells axis={props.axis} estimate={estimate} />
      <td class="number muted size">{props.size > 0 && bytes(props.size)}</td>
      <td>{outcome[1] && <span class={`badge ${outcome[0]}`}>{outcome[1]}</span>}</td>
    </tr>
  );
}

function Reason({ text }: { text: string | null }) {
  return text === null ? null : (
    <tr class="reason">
      <td colSpan={6}>{text}</td>
    </tr>
  );
}

export function Candidates({ result }: { result: FdoResult }) {
  const { candidates, kept } = result;
  const axis = speedupAxis(
    candidates.flatMap((one) => (one.speedup === null ? [] : [one.low, one.high])),
  );
  const skipped = result.skipped.map(
    ({ name, reason }) => `${name}: ${reason.split('\n')[0] ?? ''}`,
  );

  return (
    <Card
      title={t('Candidates')}
      class="candidates"
      tools={<small class="clip">{result.compiler}</small>}
    >
      <table>
        <thead>
          <tr>
            <td />
            <EstimateHeads axis={axis} />
            <th class="number size">{t('Code')}</th>
            <td />
          </tr>
        </thead>
        <tbody>
          <Row
            name={t('baseline')}
            axis={axis}
            estimate={{ speedup: 1, low: 1, high: 1 }}
            size={result.baseline_code_size}
            outcome={kept === 'baseline' ? ['done', t('Kept')] : ['', '']}
          />
          {candidates.map((one) => (
            <Fragment key={one.name}>
              <Row
                name={one.name}
                axis={axis}
                estimate={one.speedup === null ? undefined : one}
                size={one.code_size}
                outcome={outcomeOf(one, kept)}
              />
              <Reason text={one.reason} />
            </Fragment>
          ))}
        </tbody>
      </table>
      {skipped.length > 0 && (
        <details class="skipped">
          <summary>{t('{count} not tried', { count: skipped.length })}</summary>
          {skipped.join('\n')}
        </details>
      )}
    </Card>
  );
}
