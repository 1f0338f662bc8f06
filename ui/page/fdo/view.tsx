import './fdo.css';

import { moment, percent } from '../shared/format';
import { type Loading, useLoading } from '../shared/hooks';
import { endings, type Job, jobsOf } from '../shared/jobs';
import { Launcher } from '../shared/launcher';
import { project } from '../shared/project';
import { loadRun, loadRuns, type Run } from '../shared/runs';
import { useSettings } from '../shared/settings-form';
import { CancelButton } from '../shared/steps';
import { type Transcript, transcriptOf } from '../shared/transcript';
import { Alert, Busy, Card, Empty, Heading, StatusBadge } from '../shared/widgets';
import { loadWinner, type Winner, winnerEdition } from '../shared/winner';
import { commandOf, FdoFields } from './form';
import { Outcome } from './outcome';
import { isFdoResult } from './result';
import { t } from './words';

/** Whether what a run said that it kept is still what the project has. */
function stands({ result }: Transcript, winner: Winner | null): boolean {
  if (!isFdoResult(result)) return true;

  // The earlier winner runs as the candidate "previous".
  if (result.kept === 'previous') return winner !== null;

  const kept = result.kept === 'baseline' ? result.earlier_winner : result.kept;

  return (kept ?? null) === (winner?.kept ?? null);
}

function describe(winner: Winner | null): string {
  if (winner === null) return t('No winner is kept');
  return [
    t('The winner is {name}.', { name: winner.kept }),
    winner.match !== null &&
      t('{share} of its profile fits the sources.', { share: percent(winner.match) }),
    winner.lacks.length > 0 && t('The last build is not the winner: press Build to make it.'),
  ]
    .filter(Boolean)
    .join(' ');
}

interface Past {
  /** The page's jobs that had ended when this was read. */
  edition?: string;
  winner: Winner | null;
  /** The last run that came to a verdict. */
  last?: { run: Run; transcript: Transcript };
}

async function loadPast(edition: string, known?: Past['last']): Promise<Past> {
  const [winner, runs] = await Promise.all([loadWinner(), loadRuns()]);
  const last = runs.find(({ gain, folder }) => gain && folder === project.value.folder);

  // The same run read again would be another object, and its report would lose its place.
  return {
    edition,
    winner,
    last: last && (last.run === known?.run.run ? known : await loadRun(last.run)),
  };
}

function NoVerdict({ winner, last }: Past) {
  const title = winner || last ? describe(winner) : t('This project has not been optimised yet');

  return (
    <Card title={t('Result')} class="grow">
      <Empty icon="fdo" title={title}>
        {last ? (
          <a href={`#history/${last.run.run}`}>{t('The last report is in the history.')}</a>
        ) : (
          t('Enter a command that runs the program for a second or more, and press Optimise.')
        )}
      </Empty>
    </Card>
  );
}

/** Whether a terminal has made a later run than the page's job. */
function isOutdated(job: Job, last?: Run): boolean {
  const { result } = transcriptOf(job);

  if (job.active || last === undefined) return false;
  return isFdoResult(result)
    ? last.run > (result.run ?? Infinity)
    : Date.parse(last.started) / 1000 > job.started;
}

/** The latest run, from the page or a terminal, unless its verdict no longer holds. */
function Latest({ job, past }: { job?: Job; past: Past }) {
  const { winner, last } = past;
  const own = job && !isOutdated(job, last?.run) ? job : undefined;
  const transcript = own ? transcriptOf(own) : last?.transcript;
  const isCurrent = !own?.active && past.edition === endings('fdo');

  if (transcript === undefined || (isCurrent && !stands(transcript, winner)))
    return <NoVerdict {...past} />;

  const saysAll = isFdoResult(transcript.result) && winner?.lacks.length === 0;

  return (
    <>
      {isCurrent && winner && !saysAll && <Alert kind="note" text={describe(winner)} />}
      <Outcome
        key={own?.id}
        transcript={transcript}
        live={own?.active ?? false}
        run={own ? undefined : last?.run.run}
      >
        {own ? (
          <>
            <StatusBadge status={own.status.value} />
            <CancelButton job={own} />
          </>
        ) : (
          <small>{last && moment(last.run.started)}</small>
        )}
      </Outcome>
    </>
  );
}

export function FdoView() {
  const form = useSettings();
  const job = jobsOf('fdo').at(-1);
  const past: Loading<Past> = useLoading(
    () => loadPast(endings('fdo'), past.value?.last),
    '',
    winnerEdition(),
  );

  return (
    <>
      <Heading
        title={t('FDO')}
        about={t('Profile, rebuild, and keep a build only if it proves faster.')}
      />
      <div class="workbench">
        <Launcher form={form} words={commandOf(form)} verb={t('Optimise')} job={job}>
          <FdoFields form={form} />
        </Launcher>
        <div class="stack outcome">
          <Alert text={past.error} />
          {past.value || job?.active || past.error ? (
            <Latest job={job} past={past.value ?? { winner: null }} />
          ) : (
            <Busy />
          )}
        </div>
      </div>
    </>
  );
}
