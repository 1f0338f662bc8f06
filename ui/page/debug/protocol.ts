// The parts of DAP's messages that the view reads. docs/json.md has the `tunan/` requests.
import type { Mark } from './marks';

export interface Frame {
  id: number;
  name: string;
  line: number;
  source?: { name: string; path: string };
  instructionPointerReference: string;
  presentationHint: 'normal' | 'subtle';
}

export interface Thread {
  id: number;
  name: string;
}

export interface Scope {
  name: string;
  variablesReference: number;
  expensive: boolean;
}

export interface Variable {
  name: string;
  value: string;
  type?: string;
  variablesReference: number;
  indexedVariables?: number;
  memoryReference?: string;
  /** It stands for the rest of a list that was cut. */
  presentationHint?: { kind: 'virtual' };
  /** Ours: since the stop before. */
  changed?: boolean;
}

export interface Breakpoint {
  id: number;
  verified: boolean;
  location: string;
  condition: string | null;
  watchpoint: boolean;
  source?: { path: string };
  line?: number;
}

export interface Finding {
  severity: 'error' | 'warning';
  message: string;
  detail: string | null;
  location?: { name: string; path: string };
  line: number;
  count: number;
}

export interface State {
  kind: string;
  description: string | null;
  undebuggable: string | null;
  size: number;
  mpi: boolean;
  device: boolean;
  configured: boolean;
  /** `state` is "running", "exited", "failed", or the reason for a stop. */
  states: { ranks: string; state: string }[];
  focus: string | null;
  stop: { rank: number; count: number; threadId: number; reason: string; text: string } | null;
  breakpoints: Breakpoint[];
  findings: Finding[];
}

export type Triple = [number, number, number];

export interface Kernel {
  api: 'cuda' | 'opencl';
  id: number;
  name: string;
  groups: Triple;
  group_size: Triple;
  focus: { group: Triple; item: Triple; global: Triple } | null;
}

export interface DeviceBuffer {
  name: string;
  type: string;
  length: number;
  /** How many elements it has in all, of which `length` were read; null if that is unknown. */
  total: number | null;
  /** It may be only the first elements, and `before` is from the first stop in the launch. */
  sampled: boolean;
  /** How many elements have a `before`. */
  compared: number;
  changed: number | null;
  elements: { index: number; before: string | null; after: string }[];
}

/** One of a job's records. */
export interface Message {
  type?: string;
  event?: string;
  command?: string;
  success?: boolean;
  message?: string;
  text?: string;
  seq?: number;
  request_seq?: number;
  arguments?: {
    expression?: string;
    source?: { path?: string };
    /** Ours, with each change of breakpoints: all of them, and the browser that made it. */
    shared?: { marks: Mark[]; browser: string };
  };
  body?: {
    category?: string;
    output?: string;
    result?: string;
    exitCode?: number;
    buffers?: DeviceBuffer[];
    breakpoints?: { id?: number; message?: string }[];
  };
}

/** The members of a list such as "0-3,7". */
export function ranksOf(list: string): number[] {
  return list.split(',').flatMap((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);

    return range === '' ? [] : Array.from({ length: last - first + 1 }, (_, i) => first + i);
  });
}

export function isStopped(state: string): boolean {
  return !['running', 'exited', 'failed'].includes(state);
}
