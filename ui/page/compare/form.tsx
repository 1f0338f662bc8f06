import { useState } from 'preact/hooks';
import { BenchFields, ServerFields, workloadOptions } from '../fdo/workload';
import { project } from '../shared/project';
import { type SettingsForm, ToolchainField } from '../shared/settings-form';
import { option } from '../shared/shell-words';
import { Field } from '../shared/widgets';
import { t } from './words';

type Kind = 'base' | 'toolchain' | 'preset' | 'command';

/** What is compared is a question of the moment, so it is not saved. */
export function useQuestion() {
  const [kind, setKind] = useState<Kind>('base');
  const [values, setValues] = useState<Partial<Record<string, string>>>({ base: 'HEAD' });
  const bind = (key: string) => ({
    value: values[key] ?? '',
    onChange: (value: string) => setValues((old) => ({ ...old, [key]: value })),
  });

  return { kind, setKind, values, bind };
}

type Question = ReturnType<typeof useQuestion>;

export function commandOf({ kind, values }: Question, form: SettingsForm): string[] {
  const sides = [1, 2].map((number) => values[`${kind}${number}`] ?? '');
  const common = ['compare', ...option('--budget', values.budget)];

  if (kind === 'command') return [...common, '--', ...sides];
  return [
    ...common,
    ...(kind === 'base' ? [values.base] : sides).flatMap((side) => option(`--${kind}`, side)),
    ...workloadOptions(form),
  ];
}

function Side({ question, number }: { question: Question; number: number }) {
  const { kind } = question;
  const field = { ...question.bind(`${kind}${number}`), required: true };
  const label = number === 1 ? t('First') : t('Second');
  const presets = Object.keys(project.value.settings).flatMap(
    (section) => /^preset (.*)/.exec(section)?.[1] ?? [],
  );

  if (kind === 'toolchain') return <ToolchainField {...field} label={label} host="" />;
  if (kind === 'preset') return <Field {...field} label={label} suggestions={presets} />;
  return <Field {...field} label={label} rows={3} />;
}

export function CompareFields({ question, form }: { question: Question; form: SettingsForm }) {
  const { kind } = question;

  return (
    <div class="fields stack padded">
      <Field
        label={t('What to compare')}
        value={kind}
        onChange={(value) => question.setKind(value as Kind)}
        choices={[
          ['base', t('The working tree with a revision')],
          ['toolchain', t('Two toolchains')],
          ['preset', t('Two presets')],
          ['command', t('Two commands')],
        ]}
      />
      {kind === 'base' ? (
        <Field {...question.bind('base')} label={t('Git revision')} required />
      ) : (
        [1, 2].map((number) => <Side key={number} question={question} number={number} />)
      )}
      {kind !== 'command' && <BenchFields form={form} />}
      <details>
        <summary>{t('More options')}</summary>
        <div class="stack">
          <Field {...question.bind('budget')} label={t('Time for timing')} placeholder="1m" />
          {kind !== 'command' && <ServerFields form={form} />}
        </div>
      </details>
    </div>
  );
}
