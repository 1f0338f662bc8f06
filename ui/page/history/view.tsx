import './history.css';

import { useState } from 'preact/hooks';
import { duration, moment, times } from '../shared/format';
import { useLoading } from '../shared/hooks';
import { jobs } from '../shared/jobs';
import { project } from '../shared/project';
import { route } from '../shared/route';
import { loadRuns, type Run } from '../shared/runs';
import { Card, Empty, Heading, Loaded, StatusBadge } from '../shared/widgets';
import { Gain } from './gain';
import { RunDetails } from './run';
import { t } from './words';

const RUNS_AT_A_TIME = 100;

function Row({ run }: { run: Run }) {
  return (
    <tr>
      <td class="number muted">{run.run}</td>
      <td>
        <StatusBadge status={run.status} />
      </td>
      <td class="clip" title={`${run.folder}\n${run.command_line}`}>
        <a class="mono" href={`#history/${run.run}`}>
          {run.command_line}
        </a>
      </td>
      <td class="number">{run.gain && times(run.gain.speedup)}</td>
      <td class="number muted">{moment(run.started)}</td>
      <td class="number muted">{run.seconds !== null && duration(run.seconds)}</td>
    </tr>
  );
}

function Runs({ all, ours }: { all: Run[]; ours: Run[] }) {
  const [everywhere, setEverywhere] = useState(false);
  const [wanted, setWanted] = useState('');
  const [limit, setLimit] = useState(RUNS_AT_A_TIME);
  const runs = (everywhere ? all : ours).filter((run) =>
    run.command_line.toLowerCase().includes(wanted.trim().toLowerCase()),
  );
  const tools = (
    <>
      <label class="row">
        <input type="checkbox" checked={everywhere} onChange={() => setEverywhere(!everywhere)} />
        {t('Of all projects')}
      </label>
      <input
        type="search"
        aria-label={t('Filter')}
        placeholder={t('Filter')}
        value={wanted}
        onInput={({ currentTarget }) => setWanted(currentTarget.value)}
      />
    </>
  );

  return (
    <Card title={t('Runs')} tools={tools} class="runs">
      {runs.length === 0 ? (
        <Empty icon="history" title={wanted ? t('No run matches') : t('No runs yet')}>
          {wanted
            ? t('Change or clear the filter.')
            : t('Install, build or optimise, here or in a terminal, and it shows here.')}
        </Empty>
      ) : (
        <table>
          <thead>
            <tr>
              <th class="number">#</th>
              <th>{t('Status')}</th>
              <th>{t('Command')}</th>
              <th class="number">{t('Gain')}</th>
              <th class="number">{t('Started')}</th>
              <th class="number">{t('Took')}</th>
            </tr>
          </thead>
          <tbody>
            {runs.slice(0, limit).map((run) => (
              <Row key={run.run} run={run} />
            ))}
          </tbody>
        </table>
      )}
      {runs.length > limit && (
        <button class="plain" onClick={() => setLimit(limit + RUNS_AT_A_TIME)}>
          {t('Show older runs')}
        </button>
      )}
    </Card>
  );
}

function Listing() {
  const statuses = jobs.value?.map((job) => `${job.id} ${job.status.value}`).join();
  const loading = useLoading(loadRuns, '', statuses);

  return (
    <>
      <Heading
        title={t('History')}
        about={t('Every run with its log, from this page or a terminal.')}
      >
        <button onClick={loading.retry}>{t('Refresh')}</button>
      </Heading>
      <Loaded from={loading}>
        {(all) => {
          const ours = all.filter(({ folder }) => folder === project.value.folder);

          return (
            <>
              <Gain runs={ours} />
              <Runs all={all} ours={ours} />
            </>
          );
        }}
      </Loaded>
    </>
  );
}

/** It is loaded afresh at each visit, since terminals add to it too. */
export function HistoryView() {
  const [view, id] = route.value;

  if (view !== 'history') return null;
  return id ? <RunDetails id={id} /> : <Listing />;
}
