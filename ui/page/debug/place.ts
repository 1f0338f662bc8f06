// What the source pane and the panel under it show, which any part of the view may change.
import { signal } from '@preact/signals';
import type { Spot } from '../shared/source';
import type { Range } from './slices';

export type PanelName =
  | 'terminal'
  | 'console'
  | 'stacks'
  | 'compare'
  | 'waits'
  | 'buffers'
  | 'findings'
  | 'array'
  | 'memory'
  | 'disassembly';

export const shown = signal<{ path: string; spot?: Spot } | undefined>(undefined);
export const panel = signal<PanelName>('terminal');
export const address = signal('');
export const drawn = signal<{ expression: string; slice?: Range[] }>({ expression: '' });

export function draw(expression: string): void {
  drawn.value = { expression };
  panel.value = 'array';
}

export function reveal(path: string, line?: number, mark: Spot['mark'] = 'note'): void {
  shown.value = { path, spot: line === undefined ? undefined : { line, mark } };
}
