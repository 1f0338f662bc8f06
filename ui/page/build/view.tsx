import { useLayoutEffect, useState } from 'preact/hooks';
import { duration } from '../shared/format';
import { type Job, jobsOf } from '../shared/jobs';
import { Launcher } from '../shared/launcher';
import { Output } from '../shared/output';
import { type SettingsForm, useSettings } from '../shared/settings-form';
import { CancelButton } from '../shared/steps';
import { transcriptOf } from '../shared/transcript';
import { Card, Dialog, Empty, Heading, StatusBadge } from '../shared/widgets';
import { loadWinner, useWinner, type Winner } from '../shared/winner';
import {
  hasTargetsOf,
  isChoice,
  isTarget,
  lastingKeys,
  plainCommand,
  suits,
  winnerCommand,
} from './command';
import { BuildFields } from './form';
import { t } from './words';

interface Result {
  compiled: number;
  linked: number;
  seconds: number;
}

function Building({ job }: { job: Job }) {
  const transcript = transcriptOf(job);
  const result = transcript.result as Result | undefined;
  const tools = (
    <>
      {result && (
        <span class="muted">
          {t('{compiled} compiled, {linked} linked, in {time}', {
            ...result,
            time: duration(result.seconds),
          })}
        </span>
      )}
      <span role="status">
        <StatusBadge status={job.status.value} />
      </span>
      <CancelButton job={job} />
    </>
  );

  return <Output transcript={transcript} title={t('Output')} tools={tools} />;
}

interface Question {
  winner: Winner;
  answer: (wantsWinner?: boolean) => void;
}

function WinnerDialog({ winner, answer }: Question) {
  return (
    <Dialog
      title={t('Build the FDO winner, {name}?', { name: winner.kept })}
      confirm={t('Build the winner')}
      other={{ text: t('Build without it'), onChoose: () => answer(false) }}
      onConfirm={() => answer(true)}
      onClose={() => answer()}
    >
      <p>
        {t(
          'The form has another preset, toolchain or host than the winner. The winner stays kept either way.',
        )}
      </p>
    </Dialog>
  );
}

/** What Build runs. Where the form would leave out a winner, it asks, once for each such form. */
function useBuild(form: SettingsForm) {
  const { value: known = null } = useWinner();
  const [question, setQuestion] = useState<Question>();
  const [declined, setDeclined] = useState('');
  const choiceBeside = (winner: Winner) =>
    JSON.stringify([
      winner.kept,
      ...['preset', 'toolchain', 'host'].map((key) => form.get('build', key)),
    ]);
  const ask = (winner: Winner) =>
    new Promise<boolean | undefined>((answer) => setQuestion({ winner, answer })).finally(() =>
      setQuestion(undefined),
    );
  const prepare = async () => {
    const winner = await loadWinner();
    const wantsWinner =
      winner !== null &&
      (suits(form, winner) || (declined !== choiceBeside(winner) && (await ask(winner))));

    if (wantsWinner === undefined) return undefined;
    if (winner && !wantsWinner) setDeclined(choiceBeside(winner));
    if (wantsWinner && !suits(form, winner)) form.drop(isChoice);
    await form.save(lastingKeys(form, winner));
    return wantsWinner ? winnerCommand(form, winner) : plainCommand(form, winner);
  };
  const builds = known !== null && suits(form, known);

  return {
    prepare,
    question,
    words: builds ? winnerCommand(form, known) : plainCommand(form, known),
    note: known
      ? builds
        ? t('Builds the FDO winner, {name}.', { name: known.kept })
        : t('This leaves out the FDO winner, {name}.', { name: known.kept })
      : undefined,
  };
}

export function BuildView() {
  const form = useSettings();
  const { prepare, question, words, note } = useBuild(form);
  const job = jobsOf('build').at(-1);
  const done = job?.status.value === 'done' ? job : undefined;

  useLayoutEffect(() => {
    if (done && hasTargetsOf(form, done.arguments)) form.drop(isTarget);
  }, [done]);
  return (
    <>
      <Heading
        title={t('Build')}
        about={t("The project's own build, with the compiler and flags that you choose.")}
      />
      <div class="workbench">
        <Launcher form={form} words={words} verb={t('Build')} job={job} prepare={prepare}>
          <BuildFields form={form} note={note} />
        </Launcher>
        {job ? (
          <Building job={job} />
        ) : (
          <Card title={t('Output')}>
            <Empty icon="build" title={t('Nothing has been built here yet')}>
              {t('Press Build. The log shows here, and a click on an error opens its line.')}
            </Empty>
          </Card>
        )}
      </div>
      {question && <WinnerDialog {...question} />}
    </>
  );
}
