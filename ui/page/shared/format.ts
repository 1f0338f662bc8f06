import { language } from './language';
import { t } from './words';

export function duration(seconds: number): string {
  const whole = Math.round(seconds);

  if (whole < 60) return t('{s} s', { s: seconds < 10 ? seconds.toFixed(1) : whole });
  if (whole < 3600) return t('{m} min {s} s', { m: Math.floor(whole / 60), s: whole % 60 });
  return t('{h} h {m} min', { h: Math.floor(whole / 3600), m: Math.floor(whole / 60) % 60 });
}

export function bytes(count: number): string {
  const units = ['KiB', 'MiB', 'GiB'];
  const power = Math.min(Math.floor(Math.log2(Math.max(count, 1)) / 10), units.length);

  return power === 0
    ? `${count} B`
    : `${(count / 1024 ** power).toFixed(1)} ${units[power - 1] ?? ''}`;
}

/** To four digits. The unit `metric` is a figure in a program's output, whose own is unknown. */
export function figure(value: number, unit: string): string {
  if (unit === 's' && value < 1) return figure(1000 * value, 'ms');
  const digits = value >= 1000 ? value.toFixed(0) : value.toPrecision(4);

  return unit === 'metric' ? digits : `${digits} ${unit}`;
}

export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

export function times(speedup: number): string {
  return `${speedup.toFixed(3)}×`;
}

export function moment(time: string): string {
  return new Date(time).toLocaleString(language.value, {
    dateStyle: 'medium',
    timeStyle: 'short',
    hourCycle: 'h23',
  });
}
