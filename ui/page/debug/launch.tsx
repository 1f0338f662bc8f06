import { useAction } from '../shared/hooks';
import { Icon } from '../shared/icon';
import { jobsOf, startJob } from '../shared/jobs';
import { HostField } from '../shared/settings-form';
import { Alert, CommandLine, Field, Form, StatusBadge } from '../shared/widgets';
import { formatMark, marks } from './marks';
import { Check } from './parts';
import { startRun } from './run';
import {
  attaches,
  commandLine,
  commandOf,
  type Kind,
  openingOf,
  setup,
  type Setup,
  takesHost,
  takesMemcheck,
} from './setup';
import { t } from './words';

function change(part: Partial<Setup>): void {
  setup().value = { ...setup().value, ...part };
}

function bind(key: 'command' | 'host' | 'mpi' | 'dpu' | 'pid' | 'job' | 'core' | 'workItem') {
  return { value: setup().value[key], onChange: (value: string) => change({ [key]: value }) };
}

function kinds(): [Kind, string][] {
  return [
    ['program', t('A program')],
    ['mpi', t('An MPI job')],
    ['cuda', t('CUDA kernels')],
    ['opencl', t('OpenCL kernels')],
    ['tee', t('A security application')],
    ['dpu', t('DPU microcode')],
    ['pid', t('A running process')],
    ['job', t('A running MPI job')],
    ['core', t('A core dump')],
  ];
}

function OwnField({ kind }: { kind: Kind }) {
  return {
    program: null,
    tee: null,
    mpi: <Field label={t('Launcher')} required {...bind('mpi')} />,
    cuda: null,
    opencl: <Field label={t('Stop only in work-item')} placeholder="X,Y,Z" {...bind('workItem')} />,
    dpu: <Field label={t('Profile')} required suggestions={['qemu-virt']} {...bind('dpu')} />,
    pid: <Field label={t('Process id')} required pattern="\s*\d+\s*" {...bind('pid')} />,
    job: <Field label={t("The launcher's process id, or a Slurm job")} required {...bind('job')} />,
    core: <Field label={t('Core file')} required {...bind('core')} />,
  }[kind];
}

function Tasks() {
  const building = useAction();
  const build = jobsOf('build').at(-1);
  const { outside } = setup().value;

  return (
    <>
      <div class="row">
        <button
          type="button"
          data-once
          disabled={building.busy || build?.active}
          onClick={() => building.run(() => startJob('build'))}
        >
          {t('Build and sign')}
        </button>
        {build && (
          <a href="#build" title={t('Open its log')}>
            <StatusBadge status={build.status.value} />
          </a>
        )}
      </div>
      <Alert text={building.error} />
      <Field
        label={t('Task')}
        value={outside ? 'outside' : 'inside'}
        choices={[
          ['outside', t('Debug outside the TEE')],
          ['inside', t('Deploy and run')],
        ]}
        onChange={(task) => change({ outside: task === 'outside' })}
      />
    </>
  );
}

export function Launch() {
  const chosen = setup().value;
  const { kind } = chosen;
  const starting = useAction();
  const places = marks()
    .value.filter((mark) => !mark.disabled)
    .map(formatMark);
  const onlyRuns = (kind === 'tee' && !chosen.outside) || (takesMemcheck(kind) && chosen.memcheck);
  const { streams, refused } = commandOf(chosen);
  const start = () => {
    if (refused === undefined) starting.run(() => startRun(openingOf(chosen)));
  };

  return (
    <Form class="stack target-form" onSubmit={start}>
      <Field
        label={t('Target')}
        value={kind}
        choices={kinds()}
        onChange={(value) => change({ kind: value as Kind })}
      />
      <OwnField kind={kind} />
      {kind === 'tee' && <Tasks />}
      {!attaches(kind) && (
        <Field
          label={
            kind === 'tee'
              ? t('Arguments')
              : kind === 'dpu'
                ? t('Firmware')
                : t('Program and arguments')
          }
          placeholder={kind === 'tee' ? '' : t('the last program built')}
          {...bind('command')}
        />
      )}
      {takesHost(kind) && <HostField {...bind('host')} />}
      {takesMemcheck(kind) && (
        <Check
          label={kind === 'cuda' ? t('Check memory with compute-sanitizer') : t('Check memory')}
          checked={chosen.memcheck}
          onChange={(on) => change({ memcheck: on })}
        />
      )}
      {!attaches(kind) && kind !== 'core' && !onlyRuns && (
        <Check
          label={t('Stop at the start')}
          checked={chosen.stopOnEntry}
          onChange={(on) => change({ stopOnEntry: on })}
        />
      )}
      <CommandLine words={commandLine(chosen, places)} />
      {Object.keys(streams).length > 0 && (
        <small>{t('The command leaves out the redirections.')}</small>
      )}
      <Alert
        text={
          refused
            ? t(
                '{refused} is not a redirection with its file.\nUse <, >, >>, 2> or 2>&1, or quote it to pass it on.',
                { refused },
              )
            : starting.error
        }
      />
      <button class="primary" title="F5" disabled={starting.busy || refused !== undefined}>
        <Icon name="play" />
        {onlyRuns ? t('Run') : t('Start debugging')}
      </button>
    </Form>
  );
}
