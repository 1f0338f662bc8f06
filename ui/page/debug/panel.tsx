// The tabs under the source.
import { Terminal } from '../shared/terminal';
import { Empty, Tabs } from '../shared/widgets';
import { Arrays } from './arrays';
import { Console } from './console';
import { Buffers, Findings } from './device';
import { Compare, Stacks, Waits } from './job';
import { Disassembly, Memory } from './machine';
import { panel, type PanelName } from './place';
import type { Run } from './run';
import { t } from './words';

function tabsOf(run: Run): (readonly [PanelName, string])[] {
  const { kind, mpi = false, device = false, undebuggable, findings = [] } = run.state.value ?? {};
  const held = run.live && undebuggable === null;
  const native = held && kind !== 'tee';
  const count = findings.length > 0 ? ` (${findings.length})` : '';

  return (
    [
      ['terminal', kind === 'tee' ? t('Log') : t('Terminal'), true],
      ['console', t('Console'), true],
      ['stacks', t('All stacks'), held && (mpi || kind === 'dpu')],
      ['compare', t('Compare'), held && mpi],
      ['waits', t('Waits'), held && mpi],
      ['buffers', t('Buffers'), device],
      ['findings', t('Findings') + count, kind === 'opencl' || kind === 'cuda' || count !== ''],
      ['array', t('Array'), native],
      ['memory', t('Memory'), native],
      ['disassembly', t('Disassembly'), native],
    ] as const
  ).flatMap(([name, title, present]) => (present ? [[name, title] as const] : []));
}

function Content({ run, name }: { run: Run; name: Exclude<PanelName, 'terminal'> }) {
  const frame = run.frame.value;
  const running = (
    <Empty icon="debug" title={t('Running')}>
      {t('Pause the program, or wait for a breakpoint.')}
    </Empty>
  );

  return {
    console: <Console run={run} />,
    stacks: <Stacks run={run} />,
    compare: <Compare run={run} />,
    waits: <Waits run={run} />,
    buffers: <Buffers run={run} />,
    findings: <Findings findings={run.state.value?.findings ?? []} />,
    array: frame ? <Arrays run={run} frame={frame} /> : running,
    memory: frame ? <Memory run={run} frame={frame} /> : running,
    disassembly: frame ? <Disassembly run={run} frame={frame} /> : running,
  }[name];
}

export function Panel({ run }: { run: Run }) {
  const tabs = tabsOf(run);
  const name = tabs.some(([one]) => one === panel.value) ? panel.value : 'terminal';

  return (
    <section class="card debug-panel" aria-label={t('Panel')}>
      <Tabs label={t('Panel')} tabs={tabs} chosen={name} onChoose={(one) => (panel.value = one)} />
      <div class="grow column" role="tabpanel" hidden={name !== 'terminal'}>
        <Terminal job={run.job} />
      </div>
      {name !== 'terminal' && (
        <div class="grow column" role="tabpanel">
          <Content run={run} name={name} />
        </div>
      )}
    </section>
  );
}
