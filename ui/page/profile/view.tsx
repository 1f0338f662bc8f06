import { useState } from 'preact/hooks';
import { query } from '../shared/api';
import { useAction, useLoading } from '../shared/hooks';
import { Icon } from '../shared/icon';
import { type Job, jobsOf, startJob } from '../shared/jobs';
import { Output } from '../shared/output';
import { option, splitWords } from '../shared/shell-words';
import { CancelButton } from '../shared/steps';
import { transcriptOf } from '../shared/transcript';
import {
  Alert,
  Card,
  CommandLine,
  Empty,
  Field,
  Form,
  Heading,
  Loaded,
  StatusBadge,
} from '../shared/widgets';
import type { Profile } from '../viewer/types';
import { ProfileDrawing } from './drawing';
import { t } from './words';

const MOST_ROWS = '500';

function Shown({ file, edition }: { file: string; edition: string }) {
  const path = file.startsWith('-') ? `./${file}` : file;
  const loading = useLoading(
    () => query<Profile>('profile', 'show', path, '--by', 'all', '--top', MOST_ROWS),
    `${file} ${edition}`,
  );

  return (
    <Card title={file}>
      <div class="fields">
        <Loaded from={loading}>{(profile) => <ProfileDrawing of={profile} />}</Loaded>
      </div>
    </Card>
  );
}

/** A run that failed shows its log, though its recording can be shown too. */
function Outcome({ job }: { job: Job }) {
  const transcript = transcriptOf(job);
  const result = transcript.result as { output: string } | undefined;
  const tools = (
    <>
      <StatusBadge status={job.status.value} />
      <CancelButton job={job} />
    </>
  );

  if (result && job.status.value === 'done')
    return <Shown file={result.output} edition={String(job.id)} />;
  return <Output transcript={transcript} title={t('Record')} tools={tools} />;
}

export function ProfileView() {
  const [values, setValues] = useState({ command: '', mpi: '', clock: 'wall', file: 'tunan.rec' });
  const [opened, setOpened] = useState<{ file: string; turn: number; after?: Job }>();
  const action = useAction();
  const job = jobsOf('profile').at(-1);
  const blocked = action.busy || job?.active;
  const bind = (key: keyof typeof values) => ({
    value: values[key],
    onChange: (value: string) => setValues((old) => ({ ...old, [key]: value })),
  });
  const isJob = values.mpi.trim() !== '';
  const clock = values.clock === 'wall' ? ['--wall'] : ['--setting', 'profile'];
  const words = [
    ...['profile', 'record', ...option('--output', values.file)],
    ...(isJob ? option('--mpi', values.mpi) : clock),
    ...['--', ...splitWords(values.command)],
  ];
  const record = () => {
    if (!blocked) action.run(() => startJob(...words));
  };
  const show = () => setOpened({ file: values.file, turn: (opened?.turn ?? 0) + 1, after: job });

  return (
    <>
      <Heading title={t('Profile')} about={t('Where the time goes.')} />
      <div class="workbench">
        <Form onSubmit={record}>
          <Card title={t('Record')}>
            <div class="fields stack padded">
              <Field {...bind('command')} label={t('Command')} placeholder="./app input" required />
              <Field {...bind('mpi')} label={t('MPI launcher')} placeholder="mpirun -n 4" />
              {!isJob && (
                <Field
                  {...bind('clock')}
                  label={t('What to count')}
                  choices={[
                    ['wall', t('Wall time, waiting included')],
                    ['cpu', t('Processor time')],
                  ]}
                />
              )}
              <Field {...bind('file')} label={t('Recording')} required />
              <button type="button" onClick={show}>
                {t('Show this recording')}
              </button>
            </div>
            <div class="launch stack padded">
              <Alert text={action.error} />
              <CommandLine words={words} />
              <button class="primary" aria-disabled={blocked}>
                <Icon name={blocked ? 'busy' : 'play'} />
                {t('Record')}
              </button>
            </div>
          </Card>
        </Form>
        {opened && opened.after === job ? (
          <Shown file={opened.file} edition={`opened ${opened.turn}`} />
        ) : job ? (
          <Outcome job={job} />
        ) : (
          <Card title={t('Profile')}>
            <Empty icon="profile" title={t('Give a command, and press Record')}>
              {t('Or show a recording that was made in a terminal.')}
            </Empty>
          </Card>
        )}
      </div>
    </>
  );
}
