import { jobsOf } from '../shared/jobs';
import { Launcher } from '../shared/launcher';
import { useSettings } from '../shared/settings-form';
import { CancelButton } from '../shared/steps';
import { transcriptOf } from '../shared/transcript';
import { Card, Empty, Heading, StatusBadge } from '../shared/widgets';
import { commandOf, CompareFields, useQuestion } from './form';
import { ComparisonOutcome } from './report';
import { t } from './words';

export function CompareView() {
  const form = useSettings();
  const question = useQuestion();
  const job = jobsOf('compare').at(-1);

  return (
    <>
      <Heading title={t('Compare')} about={t('Which is faster, and by how much.')} />
      <div class="workbench">
        <Launcher form={form} words={commandOf(question, form)} verb={t('Compare')} job={job}>
          <CompareFields question={question} form={form} />
        </Launcher>
        {job ? (
          <ComparisonOutcome key={job.id} transcript={transcriptOf(job)} live={job.active}>
            <StatusBadge status={job.status.value} />
            <CancelButton job={job} />
          </ComparisonOutcome>
        ) : (
          <Card title={t('Comparison')}>
            <Empty icon="compare" title={t('Choose two things, and press Compare')}>
              {t('Earlier comparisons are in the history.')}
            </Empty>
          </Card>
        )}
      </div>
    </>
  );
}
