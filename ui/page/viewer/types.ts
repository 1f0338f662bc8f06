// What `tunan profile show --by all --json` prints. Shares are of the whole, from 0 to 1.

export interface Time {
  samples: number;
  seconds?: number;
  share: number;
  total: number;
}

export interface Place {
  function: string | null;
  file: string | null;
  line: number;
}

export interface Split {
  seconds: number;
  compute: number;
  mpi: number;
  openmp: number;
  io: number;
}

/** Indexes are -1 for none. A comparison has `before`, and then `self` is the time after. */
export type TreeNode = [
  caller: number,
  frame: number,
  file: number,
  line: number,
  activity: number,
  self: number,
  before?: number,
];

export interface Tree {
  frames: [name: string, library: string][];
  files: string[];
  /** A caller comes before what it calls. */
  nodes: TreeNode[];
}

export interface Source {
  file: string;
  lines: [line: number, text: string, self: number, total: number][];
}

export interface Timeline {
  /** The seconds from one cell to the next. A cell is the node where its thread was. */
  step: number;
  rows: { name: string; cells: number[] }[];
}

/** Seconds of processor time in one run. Unless it is `paired`, there was one build. */
export interface Explanation {
  paired: boolean;
  across_inlining: boolean;
  changes: { name: string; binary: string; before: number; after: number; clear: boolean }[];
  loops?: (Place & { share: number; remarks: { line: number; text: string }[] })[];
  tree: Tree;
}

export interface Profile {
  tree: Tree;
  samples: number;
  seconds?: number;
  clock?: 'cpu' | 'wall';
  job?: Split & { ranks: number };
  groups?: (Split & { ranks: string })[];
  waits?: (Place & { call: string; share: number; late: (Place & { ranks: string }) | null })[];
  functions: (Time & {
    name: string;
    binary: string;
    callers: { name: string; total: number }[];
  })[];
  lines: (Time & Place & { binary: string })[];
  libraries: (Time & { binary: string })[];
  threads: (Time & { name: string; tid: number; rank?: number; waiting: number })[];
  timeline: Timeline;
  sources: Source[];
}

export type Phrase =
  | 'Wall time of the job'
  | 'Where ranks wait'
  | 'Flame graph'
  | 'Timeline'
  | 'Time'
  | 'Source'
  | 'Ranks'
  | 'All'
  | 'Seconds'
  | 'Compute'
  | 'MPI'
  | 'OpenMP waiting'
  | 'I/O'
  | 'Waiting'
  | 'Share'
  | 'Call'
  | 'Waits for ranks'
  | 'Still at'
  | 'Self'
  | 'Total'
  | 'Function'
  | 'Line'
  | 'Library'
  | 'Thread'
  | 'Called by'
  | 'Find a function'
  | 'Show more'
  | 'Processor time by function'
  | 'Inlined code counts in its caller, since a build has no debug information.'
  | 'Hottest loops'
  | 'What the compiler says'
  | 'Before'
  | 'After'
  | 'Change'
  | 'within the noise'
  | 'Faster'
  | 'Slower'
  | 'samples'
  | 'of processor time'
  | 'of wall time, over all threads';

/** What the parts of one viewer share. */
export interface Context {
  t: (phrase: Phrase) => string;
  /** Whether the source has that file. */
  has: (file: string) => boolean;
  /** Puts that line in the source's pane; `open` also brings the pane into view. */
  select: (file: string, line: number) => void;
  open: (file: string, line: number) => void;
}
