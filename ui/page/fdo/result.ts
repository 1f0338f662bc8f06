// What `tunan fdo --json` prints; docs/json.md describes it.
import type { Explanation } from '../viewer/types';

export interface Estimate {
  speedup: number;
  low: number;
  high: number;
}

export type Candidate = {
  name: string;
  rejected: 'build' | 'check' | 'output' | null;
  reason: string | null;
  rounds: number;
  code_size: number;
} & (Estimate | { speedup: null });

export interface Resources {
  cpu_seconds: number;
  peak_memory: number;
  file_size: number;
}

export interface Workload extends Estimate {
  command: string;
  unit: string;
}

export interface HotLine {
  file: string;
  line: number;
  samples: number;
}

export interface InlineStack {
  frames: string[];
  file: string | null;
  line: number;
  samples: number;
}

export interface FdoResult {
  run?: number;
  kept: string;
  out_of_time?: boolean;
  moved?: string | null;
  earlier_winner?: string | null;
  offers?: (Estimate & { allow: string })[];
  gains?: (Estimate & { name: string })[];
  caveats?: string[];
  environment?: string[];
  not_compared?: string[];
  workloads?: (Workload & { baseline: number; winner: number })[];
  resources?: { baseline: Resources; winner: Resources } | null;
  costs_memory?: boolean;
  carried_over?: number | null;
  candidates: Candidate[];
  skipped: { name: string; reason: string }[];
  baseline_code_size: number;
  compiler: string;
  sampler: string | null;
  samples: number;
  explanation?: Explanation | null;
  stacks?: InlineStack[];
  heat?: HotLine[];
}

/** `tunan fdo --reset` and its kin have other results. */
export function isFdoResult(result: unknown): result is FdoResult {
  return typeof result === 'object' && result !== null && 'candidates' in result;
}
