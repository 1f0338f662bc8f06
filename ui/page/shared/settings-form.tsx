// What the forms that are saved to tunan.ini share.
import { useState } from 'preact/hooks';
import { query } from './api';
import { useLoading } from './hooks';
import { endings } from './jobs';
import { project, saveSettings, type Settings } from './project';
import { Field } from './widgets';
import { t } from './words';

/** tunan.ini with the user's changes on top, so that a key which they left alone is never written. */
export function useSettings() {
  const [changes, setChanges] = useState<Settings>({});
  const saved = project.value.settings;
  const get = (section: string, key: string) =>
    changes[section]?.[key] ?? saved[section]?.[key] ?? '';
  const set = (section: string, key: string, value: string) =>
    setChanges((old) => ({ ...old, [section]: { ...old[section], [key]: value } }));

  return {
    get,
    set,
    keys: (section: string) => Object.keys({ ...saved[section], ...changes[section] }),
    bind: (section: string, key: string) => ({
      value: get(section, key),
      onChange: (value: string) => set(section, key, value),
    }),
    changed: Object.entries(changes).some(([section, values = {}]) =>
      Object.entries(values).some(
        ([key, value]) => value?.trim() !== (saved[section]?.[key] ?? ''),
      ),
    ),
    async save(): Promise<void> {
      if (this.changed) await saveSettings(changes);
      setChanges((latest) => (latest === changes ? {} : latest));
    },
  };
}

export type SettingsForm = ReturnType<typeof useSettings>;

export interface Toolchain {
  name: string;
  version: string | null;
  path: string | null;
  source: 'installed' | 'site' | 'system';
  active: boolean;
}

export interface Host {
  name: string;
  destination: string;
}

/** How a command line names it. */
export function specOf({ name, version, path, source }: Toolchain): string {
  return source === 'system' ? (path ?? name) : `${name}@${version ?? ''}`;
}

interface Bound {
  value: string;
  onChange: (value: string) => void;
}

export function ToolchainField(
  props: Bound & { host: string; label?: string; required?: boolean },
) {
  const { host, label = t('Toolchain'), ...bound } = props;
  const list = () => query<Toolchain[]>('list', ...(host ? ['--host', host] : []));
  const { value = [], error } = useLoading(list, host, endings('install', 'remove'));
  const choices = value.map((one) => [specOf(one), `${one.name} ${one.version ?? ''}`] as const);

  return (
    <Field
      {...bound}
      label={label}
      choices={[['', props.required ? '' : t('The default')], ...choices]}
      hint={error?.split('\n')[0]}
    />
  );
}

export function useHosts() {
  return useLoading(() => query<Host[]>('host', 'list'), '', endings('host'));
}

export function HostField(bound: Bound) {
  const choices = (useHosts().value ?? []).map(({ name }) => [name, name] as const);

  return <Field {...bound} label={t('Host')} choices={[['', t('This machine')], ...choices]} />;
}
