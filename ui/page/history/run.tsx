import { ComparisonOutcome } from '../compare/report';
import { Outcome } from '../fdo/outcome';
import { isFdoResult } from '../fdo/result';
import { duration, moment } from '../shared/format';
import { useLoading } from '../shared/hooks';
import { Icon } from '../shared/icon';
import { Output } from '../shared/output';
import { loadRun, type Run } from '../shared/runs';
import type { Transcript } from '../shared/transcript';
import { Heading, Loaded, StatusBadge } from '../shared/widgets';
import { t } from './words';

function Facts({ run }: { run: Run }) {
  const facts = [
    [t('Started'), moment(run.started)],
    [t('Took'), run.seconds === null ? '–' : duration(run.seconds)],
    [t('Machine'), run.host],
    [t('Folder'), run.folder],
  ];

  return (
    <dl class="facts card">
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
      <div class="command">
        <dt>{t('Command')}</dt>
        <dd class="mono">{run.command_line}</dd>
      </div>
    </dl>
  );
}

function Found({ run, transcript }: { run: Run; transcript: Transcript }) {
  if (isFdoResult(transcript.result))
    return <Outcome transcript={transcript} live={false} run={run.run} />;
  if (run.command === 'compare') return <ComparisonOutcome transcript={transcript} live={false} />;
  return <Output transcript={transcript} title={t('Log')} />;
}

/** `id` comes from the address, so it may be anything. */
async function loadNamed(id: string) {
  if (!/^[1-9]\d{0,14}$/.test(id))
    throw new Error(t('There is no run at this address.\nChoose one from All runs.'));
  return loadRun(Number(id));
}

export function RunDetails({ id }: { id: string }) {
  const loading = useLoading(() => loadNamed(id), id);
  const status = loading.value?.run.status;

  return (
    <>
      <Heading title={loading.value ? t('Run {id}', { id }) : t('History')}>
        {status && <StatusBadge status={status} />}
        {status === 'running' && <button onClick={loading.retry}>{t('Refresh')}</button>}
        <a class="row" href="#history">
          <Icon name="back" />
          {t('All runs')}
        </a>
      </Heading>
      <Loaded from={loading}>
        {({ run, transcript }) => (
          <>
            <Facts run={run} />
            <Found run={run} transcript={transcript} />
          </>
        )}
      </Loaded>
    </>
  );
}
