import './shell.css';

import { useEffect, useErrorBoundary, useRef } from 'preact/hooks';
import { BuildView } from '../build/view';
import { CompareView } from '../compare/view';
import { DebugView } from '../debug/view';
import { FdoView } from '../fdo/view';
import { HistoryView } from '../history/view';
import { ProfileView } from '../profile/view';
import { messageOf } from '../shared/api';
import { useLoading } from '../shared/hooks';
import { Icon } from '../shared/icon';
import { connection, jobs, jobsOf } from '../shared/jobs';
import { language } from '../shared/language';
import { loadProject, project } from '../shared/project';
import { route } from '../shared/route';
import { chosenTheme } from '../shared/theme';
import { Alert, Busy, Loaded } from '../shared/widgets';
import { TOOLCHAIN_COMMANDS } from '../toolchains/action';
import { ToolchainsView } from '../toolchains/view';
import { t } from './words';

const views = [
  { name: 'toolchains', title: 'Toolchains', View: ToolchainsView, commands: TOOLCHAIN_COMMANDS },
  { name: 'build', title: 'Build', View: BuildView, commands: ['build'] },
  { name: 'fdo', title: 'FDO', View: FdoView, commands: ['fdo'] },
  { name: 'debug', title: 'Debug', View: DebugView, commands: ['dap'] },
  { name: 'history', title: 'History', View: HistoryView, commands: [] },
  { name: 'compare', title: 'Compare', View: CompareView, commands: ['compare'] },
  { name: 'profile', title: 'Profile', View: ProfileView, commands: ['profile'] },
] as const;

type View = (typeof views)[number];

function currentView(): View {
  return views.find(({ name }) => name === route.value[0]) ?? views[0];
}

function projectName(): string {
  return project.value.folder.split('/').at(-1) ?? '';
}

function Preferences() {
  return (
    <div class="preferences">
      <select
        aria-label={t('Language')}
        value={language.value}
        onInput={({ currentTarget }) => (language.value = currentTarget.value as 'en')}
      >
        <option value="en" lang="en">
          English
        </option>
        <option value="zh-CN" lang="zh-CN">
          简体中文
        </option>
      </select>
      <select
        aria-label={t('Theme')}
        value={chosenTheme.value}
        onInput={({ currentTarget }) => (chosenTheme.value = currentTarget.value as 'system')}
      >
        <option value="system">{t('System theme')}</option>
        <option value="light">{t('Light')}</option>
        <option value="dark">{t('Dark')}</option>
      </select>
    </div>
  );
}

function Sidebar() {
  const { folder, machine, architecture, version } = project.value;

  return (
    <aside class="sidebar">
      <div class="brand">
        <img src="icon.svg" alt="" />
        <strong>tunan</strong>
        <small>{version}</small>
      </div>
      <div class="project" title={`${machine}:${folder}`}>
        <strong class="clip">{projectName()}</strong>
        <small class="clip">{[architecture, machine].filter(Boolean).join(' · ')}</small>
      </div>
      <nav aria-label={t('Views')}>
        {views.map((view, index) => (
          <a
            key={view.name}
            href={`#${view.name}`}
            title={`Alt+${index + 1}`}
            aria-current={view === currentView() && 'page'}
          >
            <Icon name={view.name} />
            <span class="grow">{t(view.title)}</span>
            {jobsOf(...view.commands).some((job) => job.active) && <span class="live" />}
          </a>
        ))}
      </nav>
      <Preferences />
    </aside>
  );
}

/** A view stays once it has been opened, so that what was typed in it does too. */
function Pane({ view }: { view: View }) {
  const opened = useRef(false);
  const [fault, retry] = useErrorBoundary(console.error) as [unknown, () => void];

  opened.current ||= view === currentView();
  return (
    <div class={`view ${view.name}-view`} hidden={view !== currentView()}>
      {fault === undefined ? (
        opened.current && <view.View />
      ) : (
        <Alert text={`${t('This view has failed. Its jobs go on.')}\n${messageOf(fault)}`}>
          <button onClick={retry}>{t('Open it again')}</button>
        </Alert>
      )}
    </div>
  );
}

function Troubles() {
  const lost = {
    up: null,
    down: t(
      'The connection to tunan ui is lost.\nCheck that it still runs, and your ssh -L. The page keeps trying.',
    ),
    refused: t('tunan ui has been started again.\nOpen the new address that it printed.'),
  }[connection.value];
  const { error } = project.value;

  return (
    <div class="troubles">
      <Alert text={lost} />
      <Alert text={error && `${error}\n${t('Nothing can run until tunan.ini is mended.')}`}>
        <button onClick={refresh}>{t('Read it again')}</button>
      </Alert>
    </div>
  );
}

/** A failure needs no report of its own: the lost connection has one. */
function refresh(): void {
  loadProject().catch(() => undefined);
}

function switchView(event: KeyboardEvent): void {
  const view = views[Number(/^Digit(\d)$/.exec(event.code)?.[1]) - 1];
  // On a Mac, Option with a digit types a character.
  const types =
    !/^\d$/.test(event.key) && (event.target as Element).matches('input, textarea, .cm-content');

  if (view === undefined || !event.altKey || event.ctrlKey || types) return;
  event.preventDefault();
  location.hash = view.name;
}

export function App() {
  const loading = useLoading(() => loadProject().then(() => true));

  useEffect(() => {
    addEventListener('keydown', switchView);
    addEventListener('focus', refresh);
  }, []);
  document.documentElement.lang = language.value;
  document.title = [t(currentView().title), projectName(), 'tunan'].filter(Boolean).join(' · ');
  return (
    <div class="app">
      <Sidebar />
      <main>
        <Troubles />
        <Loaded from={loading}>
          {() =>
            jobs.value ? views.map((view) => <Pane key={view.name} view={view} />) : <Busy />
          }
        </Loaded>
      </main>
    </div>
  );
}
