// What the forms that are saved to tunan.ini share.
import { useSignal } from '@preact/signals';
import { query } from './api';
import { useLoading } from './hooks';
import { endings } from './jobs';
import { project, saveSettings, type Settings } from './project';
import { Field } from './widgets';
import { t } from './words';

/** Picks some keys of tunan.ini. */
export type Keys = (section: string, key: string) => boolean;

function pick(settings: Settings, which: Keys): Settings {
  return Object.fromEntries(
    Object.entries(settings).map(([section, values = {}]) => [
      section,
      Object.fromEntries(Object.entries(values).filter(([key]) => which(section, key))),
    ]),
  );
}

/** tunan.ini with the user's changes on top, so that a key which they left alone is never written. */
export function useSettings() {
  const changes = useSignal<Settings>({});
  const saved = (section: string, key: string) => project.value.settings[section]?.[key] ?? '';
  const get = (section: string, key: string) =>
    changes.value[section]?.[key] ?? saved(section, key);
  const set = (section: string, key: string, value: string) => {
    changes.value = { ...changes.value, [section]: { ...changes.value[section], [key]: value } };
  };
  const drop = (which: Keys) => {
    changes.value = pick(changes.value, (section, key) => !which(section, key));
  };
  const hasChanged = (which: Keys = () => true) =>
    Object.entries(pick(changes.value, which)).some(([section, values = {}]) =>
      Object.keys(values).some((key) => get(section, key).trim() !== saved(section, key)),
    );

  return {
    get,
    set,
    /** Takes back the changes to those keys. */
    drop,
    hasChanged,
    keys: (section: string) =>
      Object.keys({ ...project.value.settings[section], ...changes.value[section] }),
    bind: (section: string, key: string) => ({
      value: get(section, key),
      onChange: (value: string) => set(section, key, value),
    }),
    /** The changes that it leaves out stay in the form, and so do those made meanwhile. */
    async save(which: Keys = () => true): Promise<void> {
      const sent = pick(changes.value, which);

      if (hasChanged(which)) await saveSettings(sent);
      drop((section, key) => sent[section]?.[key] === get(section, key));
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
