import { useState } from 'preact/hooks';
import { ScriptField } from '../shared/lines-field';
import { HostField, type SettingsForm, ToolchainField } from '../shared/settings-form';
import { option } from '../shared/shell-words';
import { Field } from '../shared/widgets';
import { t } from './words';
import { BenchFields, repeatedOption, repeatsOf, ServerFields, workloadOptions } from './workload';

const METHODS = ['autofdo', 'pgo', 'lto', 'tune', 'bolt', 'gcda'];
const SAMPLERS = ['hardware', 'software', 'ip'];
const OPTIONS = ['check', 'toolchain', 'host', 'try', 'allow', 'sampler', 'budget', 'mpi'];

export function commandOf(form: SettingsForm): string[] {
  return [
    'fdo',
    ...repeatedOption(form, 'train'),
    ...workloadOptions(form),
    ...OPTIONS.flatMap((key) => option(`--${key}`, form.get('fdo', key))),
    '--all-or-nothing',
  ];
}

function Methods({ value, onChange }: { value: string; onChange: (value: string) => void }) {
  const chosen = value.toLowerCase().split(/[\s,]+/);
  const toggle = (method: string) =>
    onChange(METHODS.filter((one) => chosen.includes(one) !== (one === method)).join(','));

  return (
    <fieldset class="methods">
      <legend>{t('Methods')}</legend>
      {METHODS.map((method) => (
        <label key={method}>
          <input
            type="checkbox"
            checked={chosen.includes(method)}
            onChange={() => toggle(method)}
          />
          {method}
        </label>
      ))}
      <small>{t('With none ticked, it searches for the best.')}</small>
    </fieldset>
  );
}

export function FdoFields({ form }: { form: SettingsForm }) {
  const keys = repeatsOf(form, 'train');
  const [more, setMore] = useState(false);

  return (
    <div class="fields stack padded">
      {keys.map((key, index) => (
        <ScriptField
          {...form.bind('fdo', key)}
          rows={3}
          key={key}
          label={
            keys.length > 1
              ? t('Training command {number}', { number: index + 1 })
              : t('Training command')
          }
          placeholder="./app typical-input"
          hint={index === 0 ? t('Runs the program on typical input.') : undefined}
          required={keys.length === 1 && form.get('fdo', 'profile') === ''}
        />
      ))}
      <BenchFields form={form} />
      <Methods {...form.bind('fdo', 'try')} />
      <details open={more} onToggle={({ currentTarget }) => setMore(currentTarget.open)}>
        <summary>{t('More options')}</summary>
        {more && (
          <div class="stack">
            <ScriptField
              {...form.bind('fdo', 'check')}
              label={t('Check command')}
              placeholder="make check"
            />
            <div class="pair">
              <ToolchainField {...form.bind('fdo', 'toolchain')} host={form.get('fdo', 'host')} />
              <HostField {...form.bind('fdo', 'host')} />
              <Field
                {...form.bind('fdo', 'sampler')}
                label={t('Sampler')}
                choices={[['', t('Automatic')], ...SAMPLERS.map((name) => [name, name] as const)]}
              />
              <Field
                {...form.bind('fdo', 'budget')}
                label={t('Budget, such as 20m')}
                placeholder={t('Automatic')}
              />
            </div>
            <Field
              {...form.bind('fdo', 'allow')}
              label={t('Allow, such as allocator,cpu or all')}
            />
            <Field
              {...form.bind('fdo', 'mpi')}
              label={t('MPI launcher')}
              placeholder="mpirun -n 4"
            />
            <ServerFields form={form} />
          </div>
        )}
      </details>
    </div>
  );
}
