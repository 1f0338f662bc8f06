import { useEffect } from 'preact/hooks';
import { Icon } from '../shared/icon';
import { route } from '../shared/route';
import { Tool } from './parts';
import { isStopped } from './protocol';
import { currentRun, type Run, startRun } from './run';
import { t } from './words';

function actionsOf(run: Run) {
  const opening = run.opening.value;
  const held = run.thread.value !== undefined;
  const running = run.count((state) => state === 'running') > 0 && !run.state.value?.undebuggable;

  return [
    ['F5', t('Continue'), 'M3 3v10M6.5 3v10l7.5-5z', held, () => run.move('continue')],
    ['F6', t('Pause'), 'M5.5 3v10m5-10v10', running, () => run.move('pause')],
    [
      'F10',
      t('Step over'),
      'M2 8.5a6.2 6.2 0 0111.5-1.5M14 3v4h-4M8 11.5a1 1 0 100 2 1 1 0 000-2',
      held,
      () => run.move('next'),
    ],
    [
      'F11',
      t('Step into'),
      'M8 1.5V9M4.5 6L8 9.5 11.5 6M8 12.5a1 1 0 100 2 1 1 0 000-2',
      held,
      () => run.move('stepIn'),
    ],
    [
      'Shift+F11',
      t('Step out'),
      'M8 9.5V2M4.5 5L8 1.5 11.5 5M8 12.5a1 1 0 100 2 1 1 0 000-2',
      held,
      () => run.move('stepOut'),
    ],
    [
      'Ctrl+Shift+F5',
      t('Restart'),
      'M3 6.5a5.25 5.25 0 11.2 3.5M2.5 2.5v4h4',
      opening !== undefined,
      () => opening && run.attempt(startRun(opening)),
    ],
    ['Shift+F5', t('Stop'), 'M3.5 3.5h9v9h-9z', true, () => run.attempt(run.stop())],
  ] as const;
}

function onKey(event: KeyboardEvent): void {
  const run = currentRun();
  const keys = `${event.ctrlKey ? 'Ctrl+' : ''}${event.shiftKey ? 'Shift+' : ''}${event.key}`;
  const action = run?.live ? actionsOf(run).find(([key]) => key === keys) : undefined;

  if (route.value[0] !== 'debug' || (action === undefined && keys !== 'F5')) return;
  event.preventDefault();
  if (action === undefined)
    document.querySelector<HTMLFormElement>('.target-form')?.requestSubmit();
  else if (action[3]) action[4]();
}

function describe(run: Run): [string, string] {
  const state = run.state.value;
  const code = run.exitCode.value;

  if (!run.live && code === 0 && state?.findings.some(({ severity }) => severity === 'error'))
    return ['failed', t('Exited with status 0, but errors were found')];
  if (!run.live && code !== undefined)
    return [code === 0 ? 'done' : 'failed', t('Exited with status {code}', { code })];
  if (!run.live) return ['', t('Ended')];
  if (!state?.configured) return ['running', t('Starting…')];
  if (state.stop !== null)
    return [
      state.stop.reason === 'crash' ? 'failed' : 'interrupted',
      state.stop.reason === 'crash' ? t('Crashed') : t('Stopped'),
    ];
  return run.count(isStopped) > 0
    ? ['interrupted', t('Other ranks are stopped')]
    : ['running', t('Running')];
}

export function Toolbar({ run }: { run?: Run }) {
  useEffect(() => {
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
  if (run === undefined)
    return <p class="grow">{t('One process, every rank of a job, kernels and microcode.')}</p>;

  const [tone, status] = describe(run);
  const { stop, description } = run.state.value ?? {};
  const detail = [run.live && stop?.text, description].filter(Boolean).join(' · ');

  return (
    <>
      <span class={`badge ${tone}`} role="status">
        {tone === 'running' && <Icon name="busy" />}
        {status}
      </span>
      <p class="grow clip" title={detail}>
        {detail}
      </p>
      {run.live && (
        <div class="toolbar" role="toolbar" aria-label={t('Run')}>
          {actionsOf(run).map(([key, label, path, enabled, act]) => (
            <Tool
              key={key}
              label={`${label} (${key})`}
              path={path}
              disabled={!enabled}
              once={key.endsWith('Shift+F5')}
              onClick={act}
            />
          ))}
        </div>
      )}
    </>
  );
}
