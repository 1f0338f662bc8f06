import { WordsField } from '../shared/lines-field';
import { project } from '../shared/project';
import { HostField, type SettingsForm, ToolchainField } from '../shared/settings-form';
import { Field } from '../shared/widgets';
import { inPreset } from './command';
import { t } from './words';

const BUILT_IN_PRESETS = ['debug', 'release', 'profile', 'asan', 'ubsan', 'tsan'];
const LEVELS = ['0', '1', '2', '3', 's', 'z', 'g'];
const CPUS: Record<string, string[]> = {
  aarch64: ['tsv110', 'neoverse-n1', 'neoverse-v1'],
  x86_64: ['x86-64-v2', 'x86-64-v3', 'x86-64-v4'],
};

/** The NAMEs of tunan.ini's sections `[kind NAME]`. */
function namesOf(...kinds: string[]): string[] {
  return Object.keys(project.value.settings).flatMap((section) => {
    const [kind = '', ...name] = section.split(' ');

    return kinds.includes(kind) ? [name.join(' ')] : [];
  });
}

function presetNames(): string[] {
  return [...new Set([...BUILT_IN_PRESETS, ...namesOf('preset')])];
}

function unusedName(): string {
  for (let number = 1; ; number++) {
    const name = number === 1 ? 'custom' : `custom-${number}`;

    if (!presetNames().includes(name)) return name;
  }
}

/** Flags live in a preset. With none chosen they begin a new one, which ends with its last flag. */
function setFlag(form: SettingsForm, key: string, value: string): void {
  const name = form.get('build', 'preset') || unusedName();
  const section = `preset ${name}`;

  form.set(section, key, value);

  const isEmpty = form.keys(section).every((one) => form.get(section, one).trim() === '');

  form.set('build', 'preset', isEmpty && !presetNames().includes(name) ? '' : name);
}

/** A cross-compiler has its target in its name, and a host may be of either architecture. */
function cpusOf(form: SettingsForm): string[] {
  const toolchain = form.get('build', 'toolchain');

  if (form.get('build', 'host') !== '') return ['native', ...Object.values(CPUS).flat()];
  return (
    Object.entries(CPUS).find(([name]) => toolchain.includes(name))?.[1] ?? [
      'native',
      ...(CPUS[project.value.architecture] ?? []),
    ]
  );
}

function Flags({ form }: { form: SettingsForm }) {
  const section = `preset ${form.get('build', 'preset') || unusedName()}`;
  const bind = (key: string) => ({
    value: form.get(section, key),
    onChange: (value: string) => setFlag(form, key, value),
  });

  return (
    <>
      <div class="pair">
        <Field
          {...bind('optimize')}
          label={t('Optimisation')}
          choices={[['', t('Unchanged')], ...LEVELS.map((level) => [level, `-O${level}`] as const)]}
        />
        <Field
          {...bind('cpu')}
          label={t('CPU')}
          placeholder={t('Unchanged')}
          suggestions={cpusOf(form)}
        />
      </div>
      <WordsField {...bind('defines')} label={t('Defines')} placeholder="NDEBUG SIZE=64" />
      <WordsField
        {...bind('flags')}
        label={t('Flags')}
        placeholder="-Wall -fopenmp"
        hint={t('These four are saved in [{section}].', { section })}
      />
    </>
  );
}

/** `note` goes below the preset. */
export function BuildFields({ form, note }: { form: SettingsForm; note?: string }) {
  const choosePreset = (name: string) => {
    // What was typed for another preset is no longer in view, so it must not be saved.
    form.drop(inPreset);
    form.set('build', 'preset', name);
  };

  return (
    <div class="fields stack padded">
      <div class="pair">
        <ToolchainField {...form.bind('build', 'toolchain')} host={form.get('build', 'host')} />
        <HostField {...form.bind('build', 'host')} />
      </div>
      <Field
        value={form.get('build', 'preset')}
        onChange={choosePreset}
        hint={note}
        label={t('Preset')}
        choices={[
          ['', t("None: the project's own flags")],
          ...presetNames().map((name) => [name, name] as const),
        ]}
      />
      <Flags form={form} />
      <div class="pair">
        <Field
          {...form.bind('build', 'targets')}
          label={t('Target')}
          placeholder={t('The default')}
          suggestions={['all', 'clean', ...namesOf('program', 'library', 'jar', 'command')]}
        />
        <Field
          {...form.bind('build', 'jobs')}
          label={t('Jobs')}
          placeholder={t('Automatic')}
          pattern="\s*[1-9][0-9]*\s*"
        />
      </div>
    </div>
  );
}
