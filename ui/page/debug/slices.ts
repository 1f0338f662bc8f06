// What `tunan/array` answers, and the arithmetic of its slices.

export interface Range {
  first: number;
  count: number;
}

export interface Sample {
  at: number[];
  value: string;
  number: number | 'NaN' | 'Infinity' | '-Infinity';
}

export interface Axis {
  dimension: number;
  /** How many indices a cell covers. */
  step: number;
  cells: number;
}

export interface Drawing {
  shape: string;
  fortran: boolean;
  complex: boolean;
  bounds: Range[];
  slice: Range[];
  rows: Axis | null;
  columns: Axis | null;
  /** Row by row. Each has its least and greatest element, and its first infinity and NaN. */
  cells: Sample[][];
}

const CELLS_AFTER_ZOOM = 16;
const TICKS_MAX = 6;

export function subscript({ fortran }: Drawing, at: number[]): string {
  if (at.length === 0) return '';
  return fortran ? `(${at.join(',')})` : `[${at.join('][')}]`;
}

export function finite(samples: Sample[]): number[] {
  return samples.flatMap(({ number }) => (typeof number === 'number' ? [number] : []));
}

/** A NaN is the graver, and comes last. */
export function faultOf(samples: Sample[]): 'nan' | 'infinity' | undefined {
  const last = samples.at(-1)?.number;

  if (typeof last !== 'string') return undefined;
  return last === 'NaN' ? 'nan' : 'infinity';
}

export interface Scale {
  low: number;
  high: number;
  /** From 0 at `low` to 1 at `high`. */
  share: (value: number) => number;
}

export function scaleOf({ cells }: Drawing): Scale | undefined {
  const values = cells.flatMap(finite);
  const low = values.reduce((least, value) => Math.min(least, value), Infinity);
  const high = values.reduce((most, value) => Math.max(most, value), -Infinity);
  // The difference of two finite numbers may not be finite.
  const unit = Number.isFinite(high - low) ? 1 : 2;
  const width = high / unit - low / unit;
  const share = (value: number) => (width > 0 ? (value / unit - low / unit) / width : 0.5);

  return values.length > 0 ? { low, high, share } : undefined;
}

export function short(value: number): string {
  if (Number.isSafeInteger(value) && Math.abs(value) < 1e9) return String(value);
  const rounded = Number(value.toPrecision(5));

  return Math.abs(value) >= 1e6 || Math.abs(value) < 1e-4
    ? value.toExponential(3).replace(/\.?0+e/, 'e')
    : String(rounded);
}

export function ticksOf({ first, count }: Range): number[] {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(count / TICKS_MAX)));
  const step = power * ([1, 2, 5].find((factor) => count / (power * factor) <= TICKS_MAX) ?? 10);
  const start = Math.ceil(first / step) * step;

  return Array.from(
    { length: Math.ceil((first + count - start) / step) },
    (_, i) => start + i * step,
  );
}

/** At most COUNT indices of BOUNDS, around INDEX. */
function around(bounds: Range, index: number, count: number): Range {
  const kept = Math.min(count, bounds.count);
  const first = Math.min(index - Math.floor(kept / 2), bounds.first + bounds.count - kept);

  return { first: Math.max(first, bounds.first), count: kept };
}

/** A slice with the same axes that holds the element, and is closer if cells hold many. */
export function zoomTo({ bounds, slice, rows, columns }: Drawing, at: number[]): Range[] {
  return bounds.map((whole, dimension) => {
    const { step = 1 } = [rows, columns].find((axis) => axis?.dimension === dimension) ?? {};
    const count = step > 1 ? step * CELLS_AFTER_ZOOM : (slice[dimension]?.count ?? 1);

    return around(whole, at[dimension] ?? whole.first, count);
  });
}

export function formatRange({ first, count }: Range): string {
  return count === 1 ? String(first) : `${first}:${first + count - 1}`;
}

/** "3", or "3:9" with both ends, either of which may be left out. */
export function parseRange(text: string, bounds: Range): Range | undefined {
  const [matched, from, colon, to] = /^\s*(-?\d+)?\s*(:)?\s*(-?\d+)?\s*$/.exec(text) ?? [];
  const first = Number(from ?? bounds.first);
  const last = from && !colon ? first : Number(to ?? bounds.first + bounds.count - 1);

  return matched !== undefined && last >= first && (colon || !to)
    ? { first, count: last - first + 1 }
    : undefined;
}

/** A third dimension that is given a range takes the place of another, which keeps one index. */
export function withRange(slice: Range[], dimension: number, range: Range): Range[] {
  let others = range.count > 1 ? 1 : 2;

  return slice.map((one, index) => {
    if (index === dimension) return range;
    return one.count > 1 && others-- <= 0 ? { ...one, count: 1 } : one;
  });
}
