// What to debug: the form's values, as a DAP request and as the command line that does the same.
import { project } from '../shared/project';
import { option } from '../shared/shell-words';
import { configured, stored } from './stored';
import { parseCommand, type Parsed } from './streams';

export type Kind = 'program' | 'mpi' | 'cuda' | 'opencl' | 'tee' | 'dpu' | 'pid' | 'job' | 'core';

export interface Setup {
  kind: Kind;
  command: string;
  host: string;
  mpi: string;
  dpu: string;
  pid: string;
  job: string;
  core: string;
  workItem: string;
  memcheck: boolean;
  outside: boolean;
  stopOnEntry: boolean;
}

const text = (key: string) => configured(key)[0] ?? '';
const isOn = (key: string) => /^(yes|true|on|1)$/i.test(text(key));

function configuredKind(): Kind {
  if (project.peek().settings.tee !== undefined) return 'tee';
  return (
    (['dpu', 'mpi'] as const).find((key) => text(key) !== '') ??
    (['opencl', 'cuda'] as const).find(isOn) ??
    'program'
  );
}

export const setup = stored<Setup>('debug', () => ({
  kind: configuredKind(),
  command: configuredKind() === 'tee' ? '' : configured('command').join(' '),
  host: text('host'),
  mpi: text('mpi') || 'mpirun -n 4',
  dpu: text('dpu') || 'qemu-virt',
  pid: '',
  job: '',
  core: '',
  workItem: text('work-item'),
  memcheck: isOn('memcheck'),
  outside: true,
  stopOnEntry: false,
}));

export const attaches = (kind: Kind) => kind === 'pid' || kind === 'job';
export const takesHost = (kind: Kind) => ['program', 'mpi', 'cuda', 'tee', 'pid'].includes(kind);
export const takesMemcheck = (kind: Kind) => ['program', 'mpi', 'cuda'].includes(kind);

/** By the name of the flag. */
function options(chosen: Setup): Record<string, string | boolean> {
  const { kind } = chosen;
  const own = {
    program: {},
    mpi: { mpi: chosen.mpi },
    cuda: { cuda: true },
    opencl: { opencl: true, 'work-item': chosen.workItem },
    tee: { tee: true, outside: chosen.outside },
    dpu: { dpu: chosen.dpu },
    pid: { pid: chosen.pid },
    job: { job: chosen.job },
    core: { core: chosen.core },
  }[kind];

  return Object.fromEntries(
    Object.entries({
      ...own,
      memcheck: takesMemcheck(kind) && chosen.memcheck,
      host: takesHost(kind) ? chosen.host : '',
    }).filter(([, set]) => set),
  );
}

export function commandOf({ kind, command }: Setup): Parsed {
  return parseCommand(attaches(kind) ? '' : command);
}

export function commandLine(chosen: Setup, places: string[]): string[] {
  const flags = Object.entries(options(chosen)).flatMap(([name, value]) =>
    typeof value === 'string' ? option(`--${name}`, value) : [`--${name}`],
  );
  const stops = !flags.includes('--memcheck') && (chosen.kind !== 'tee' || chosen.outside);
  const { words } = commandOf(chosen);

  return [
    'debug',
    ...flags,
    ...(stops ? places.flatMap((place) => ['--break', place]) : []),
    ...(words.length > 0 ? ['--', ...words] : []),
  ];
}

/** A request to launch or attach. */
export interface Opening {
  command: string;
  arguments: object;
}

/** `tunan dap` reads no [debug] section, so what the form does not show is passed on too. */
function launchArguments(chosen: Setup): object {
  const { words, streams } = commandOf(chosen);
  const number = (key: string) => Number(text(key)) || undefined;
  const { 'work-item': workItem, ...flags } = options(chosen);

  return {
    toolchain: text('toolchain') || undefined,
    debugger: text('debugger') || undefined,
    remoteShell: text('remote-shell') || undefined,
    setup: configured('setup'),
    cuda: isOn('no-cuda') ? false : undefined,
    racecheck: isOn('no-racecheck') ? false : undefined,
    allGpus: isOn('all-gpus'),
    arrayLength: number('array-length'),
    ranksPerDebugger: number('ranks-per-debugger'),
    debuggerTimeout: text('debugger-timeout') || undefined,
    ...flags,
    workItem,
    ...(chosen.kind === 'tee' ? { args: words } : { program: words[0], args: words.slice(1) }),
    stopOnEntry: chosen.stopOnEntry || attaches(chosen.kind),
    ...streams,
  };
}

export function openingOf(chosen: Setup): Opening {
  return {
    command: attaches(chosen.kind) ? 'attach' : 'launch',
    arguments: launchArguments(chosen),
  };
}
