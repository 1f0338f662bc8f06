import './debug.css';

import type { Signal } from '@preact/signals';
import { Steps } from '../shared/steps';
import { Alert, Busy } from '../shared/widgets';
import { Breakpoints } from './breakpoints';
import { Picker } from './device';
import { Grid } from './grid';
import { Launch } from './launch';
import { Listing } from './listing';
import { Panel } from './panel';
import { CROSS, Section, Tool } from './parts';
import { currentRun, type Run } from './run';
import { Stack } from './stack';
import { Toolbar } from './toolbar';
import { Variables, Watches } from './variables';
import { t } from './words';

function Notice({ text, kind }: { text: Signal<string | undefined>; kind: 'error' | 'warning' }) {
  return (
    <Alert text={text.value} kind={kind}>
      <Tool label={t('Dismiss')} path={CROSS} onClick={() => (text.value = undefined)} />
    </Alert>
  );
}

function Tasks({ run }: { run: Run }) {
  return run.steps.value.length === 0 ? null : (
    <Section title={t('Tasks')}>
      <Steps steps={run.steps.value} live={run.live} />
    </Section>
  );
}

function Inspector({ run }: { run: Run }) {
  const state = run.state.value;

  if (!state?.configured || state.undebuggable !== null)
    return (
      <>
        <Tasks run={run} />
        {state?.undebuggable ? (
          <Alert kind="note" text={state.undebuggable} />
        ) : (
          <Busy>{t('Starting…')}</Busy>
        )}
      </>
    );
  return (
    <>
      {state.mpi && <Grid run={run} state={state} />}
      {state.device && <Picker run={run} />}
      <Stack run={run} />
      <Variables run={run} />
      <Watches run={run} />
      <Breakpoints run={run} />
    </>
  );
}

export function DebugView() {
  const run = currentRun();

  return (
    <>
      <header class="heading">
        <h1>{t('Debug')}</h1>
        <Toolbar run={run} />
      </header>
      {run && <Notice text={run.error} kind="error" />}
      {run && <Notice text={run.warning} kind="warning" />}
      {run?.live && <Notice text={run.marking.refusal} kind="warning" />}
      <div class="debugger">
        <div class="card inspector">
          {run?.live ? (
            <Inspector key={run.job.id} run={run} />
          ) : (
            <>
              <Launch />
              {run && <Tasks run={run} />}
              <Breakpoints />
            </>
          )}
        </div>
        <div class="stack grow">
          <Listing run={run} />
          {run && <Panel key={run.job.id} run={run} />}
        </div>
      </div>
    </>
  );
}
