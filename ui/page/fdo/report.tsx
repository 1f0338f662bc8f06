import './fdo.css';

import { useRef, useState } from 'preact/hooks';
import { percent, times } from '../shared/format';
import { ProfileDrawing } from '../profile/drawing';
import { Icon } from '../shared/icon';
import { Alert, Card } from '../shared/widgets';
import { Candidates } from './candidates';
import { Figures } from './figures';
import { Flame } from './flame';
import { Heat } from './heat';
import type { FdoResult, InlineStack } from './result';
import { t } from './words';

function verdictOf({ candidates, kept, out_of_time, earlier_winner }: FdoResult): string {
  const winner = candidates.find(({ name }) => name === kept);

  if (winner !== undefined && winner.speedup !== null)
    return t(
      'Kept {name}: {speedup} as fast as the baseline (95% interval {low} to {high}, {rounds} rounds).',
      {
        name: kept,
        speedup: times(winner.speedup),
        low: winner.low.toFixed(3),
        high: winner.high.toFixed(3),
        rounds: winner.rounds,
      },
    );
  if (winner !== undefined) return t('Made {name} again and checked it, untimed.', { name: kept });
  if (earlier_winner)
    return t('Left the earlier winner, {name}, as it is: no candidate proved faster.', {
      name: earlier_winner,
    });
  if (out_of_time)
    return t(
      'Kept the baseline: the budget ran out before any candidate proved faster, so raise it.',
    );
  return candidates.some(({ speedup }) => speedup !== null)
    ? t('Kept the baseline: no candidate proved faster.')
    : t('Kept the baseline: no candidate got as far as being timed.');
}

function notesOf(result: FdoResult): string[] {
  const {
    moved,
    costs_memory,
    carried_over,
    offers = [],
    not_compared = [],
    gains = [],
    caveats = [],
    environment = [],
  } = result;

  return [
    ...(moved
      ? [
          t(
            '{file} has changed since the run began, so only the recipe was kept.\nBuild to apply it.',
            { file: moved },
          ),
        ]
      : []),
    ...(costs_memory ? [t('The gain costs memory: see the figures below.')] : []),
    ...(carried_over
      ? [
          t("{share} of the older release's samples were carried over.", {
            share: percent(carried_over),
          }),
        ]
      : []),
    ...(gains.length > 0
      ? [
          t('What each part gives: {gains}', {
            gains: gains.map(({ name, speedup }) => `${name} ${times(speedup)}`).join(', '),
          }),
        ]
      : []),
    ...caveats,
    ...(environment.length > 0
      ? [t('For that gain, run it with {settings}', { settings: environment.join(' ') })]
      : []),
    ...offers.map(({ allow, speedup }) =>
      t('With --{allow}, it would be {speedup} as fast again.', {
        allow: allow === 'tolerance' ? allow : `allow ${allow}`,
        speedup: times(speedup),
      }),
    ),
    ...(not_compared.length > 0
      ? [t('Not compared, since they vary: {files}', { files: not_compared.join(', ') })]
      : []),
  ];
}

export function Report({ result, run }: { result: FdoResult; run: number }) {
  const { stacks = [], heat = [], samples } = result;
  const [place, setPlace] = useState<{ file: string; line: number } | undefined>(heat[0]);
  const whole = useRef<HTMLDivElement>(null);
  const won = result.kept !== 'baseline';
  const show = ({ file, line }: InlineStack) => {
    if (file === null) return;
    setPlace({ file, line });
    whole.current?.querySelector('.heat')?.scrollIntoView({ block: 'nearest' });
  };

  return (
    <div class="stack report" ref={whole}>
      <p class={`verdict row ${won ? 'won' : ''}`} role="status">
        <Icon name={won ? 'fdo' : 'note'} />
        {verdictOf(result)}
      </p>
      {notesOf(result).map((text) => (
        <Alert key={text} kind="note" text={text} />
      ))}
      <Candidates result={result} />
      <Figures result={result} />
      {result.explanation && (
        <Card title={t('Where the time goes')}>
          <ProfileDrawing of={result.explanation} />
        </Card>
      )}
      {stacks.length > 0 ? (
        <Flame stacks={stacks} samples={samples} onChoose={show} />
      ) : (
        <Alert kind="note" text={t('This run has no samples to draw.\nIts log says why.')} />
      )}
      {place && <Heat lines={heat} samples={samples} run={run} place={place} onMove={setPlace} />}
    </div>
  );
}
