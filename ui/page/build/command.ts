// What Build runs, and what of its form that saves.
import { project } from '../shared/project';
import type { Keys, SettingsForm } from '../shared/settings-form';
import { option, splitWords } from '../shared/shell-words';
import type { Winner } from '../shared/winner';

export const inPreset: Keys = (section) => section.startsWith('preset ');
export const isTarget: Keys = (section, key) => section === 'build' && key === 'targets';
const isPreset: Keys = (section, key) => section === 'build' && key === 'preset';

/** The keys that say which variant is built. */
export const isChoice: Keys = (section, key) =>
  inPreset(section, key) || (section === 'build' && ['preset', 'toolchain', 'host'].includes(key));

function targetsOf(form: SettingsForm): string[] {
  return form
    .keys('build')
    .filter((key) => /^targets(\.|$)/.test(key))
    .flatMap((key) => splitWords(form.get('build', key)));
}

function commandWith(form: SettingsForm, choices: Record<string, string>): string[] {
  return [
    'build',
    ...Object.entries(choices).flatMap(([key, value]) => option(`--${key}`, value)),
    ...option('--jobs', form.get('build', 'jobs')),
    ...targetsOf(form),
  ];
}

/** The form as it stands. Any --preset leaves a winner out. */
export function plainCommand(form: SettingsForm, winner: Winner | null): string[] {
  return commandWith(form, {
    toolchain: form.get('build', 'toolchain'),
    host: form.get('build', 'host'),
    preset: form.get('build', 'preset') || (winner ? 'none' : ''),
  });
}

export function winnerCommand(form: SettingsForm, { host }: Winner): string[] {
  return commandWith(form, { host: host ?? (project.value.settings.build?.host ? 'local' : '') });
}

/** Whether the form asks for nothing that the winner is not. */
export function suits(form: SettingsForm, { toolchain, host }: Winner): boolean {
  return (
    !form.hasChanged((section, key) => inPreset(section, key) || isPreset(section, key)) &&
    ['', toolchain].includes(form.get('build', 'toolchain')) &&
    form.get('build', 'host') === (host ?? '')
  );
}

/** A target is for one build. So is a preset beside a winner, which is made on the saved one. */
export function lastingKeys(form: SettingsForm, winner: Winner | null): Keys {
  return (section, key) =>
    isTarget(section, key)
      ? form.get(section, key).trim() === ''
      : !(winner && isPreset(section, key));
}

/** Whether a job with these words built the targets that the form now has. */
export function hasTargetsOf(form: SettingsForm, words: string[]): boolean {
  return targetsOf(form).every((target) => words.includes(target));
}
