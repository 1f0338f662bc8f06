// The fields of tunan.ini's [fdo] section that say what is timed, which a comparison uses too.
import { Icon } from '../shared/icon';
import { ScriptField } from '../shared/lines-field';
import type { SettingsForm } from '../shared/settings-form';
import { option } from '../shared/shell-words';
import { Field } from '../shared/widgets';
import { t } from './words';

/** `key`, and its repeats such as `key.2`. */
export function repeatsOf(form: SettingsForm, key: string): string[] {
  const keys = form.keys('fdo').filter((one) => one === key || one.startsWith(`${key}.`));

  return keys.length > 0 ? keys : [key];
}

export function repeatedOption(form: SettingsForm, key: string): string[] {
  return repeatsOf(form, key).flatMap((one) => option(`--${key}`, form.get('fdo', one)));
}

function isThroughput(form: SettingsForm): boolean {
  return /^(true|yes|on|1)$/i.test(form.get('fdo', 'higher-is-better'));
}

export function workloadOptions(form: SettingsForm): string[] {
  return [
    ...repeatedOption(form, 'bench'),
    ...['weights', 'serve', 'ready', 'metric'].flatMap((key) =>
      option(`--${key}`, form.get('fdo', key)),
    ),
    ...(isThroughput(form) ? ['--higher-is-better'] : []),
  ];
}

export function BenchFields({ form }: { form: SettingsForm }) {
  const keys = repeatsOf(form, 'bench');
  const add = () => {
    let number = keys.length + 1;

    while (keys.includes(`bench.${number}`)) number++;
    for (const key of [...keys, `bench.${number}`]) form.set('fdo', key, form.get('fdo', key));
  };

  return (
    <>
      {keys.map((key, index) => (
        <ScriptField
          {...form.bind('fdo', key)}
          rows={3}
          key={key}
          label={
            index > 0
              ? t('Benchmark command {number}', { number: index + 1 })
              : t('Benchmark command')
          }
          placeholder={keys.length === 1 ? t('The same as the training') : undefined}
        />
      ))}
      <button type="button" class="plain" onClick={add}>
        <Icon name="plus" />
        {t('Add a benchmark')}
      </button>
      {(keys.length > 1 || form.get('fdo', 'weights') !== '') && (
        <Field {...form.bind('fdo', 'weights')} label={t('Weights')} placeholder="3,1" />
      )}
    </>
  );
}

export function ServerFields({ form }: { form: SettingsForm }) {
  return (
    <>
      <ScriptField
        {...form.bind('fdo', 'serve')}
        label={t('Server command')}
        placeholder="./server --port 8080"
        hint={t('It runs beside each command, which is then its load.')}
      />
      <ScriptField
        {...form.bind('fdo', 'ready')}
        label={t('Test that the server answers')}
        placeholder="curl -sf localhost:8080"
        required={form.get('fdo', 'serve') !== ''}
      />
      <Field
        {...form.bind('fdo', 'metric')}
        label={t('Time by this figure in the output')}
        placeholder="took (\S+) s"
      />
      <Field
        label={t('That figure is')}
        value={isThroughput(form) ? 'true' : ''}
        onChange={(value) => form.set('fdo', 'higher-is-better', value)}
        choices={[
          ['', t('A time: lower is better')],
          ['true', t('A throughput: higher is better')],
        ]}
      />
    </>
  );
}
