import { effect, signal, type Signal } from '@preact/signals';

/** A signal that the browser remembers, and that its tabs share. */
export function preference<T>(name: string, fallback: T): Signal<T> {
  const read = () => {
    const stored = localStorage.getItem(name);

    return stored === null ? fallback : (JSON.parse(stored) as T);
  };
  let saved = read();
  const value = signal(saved);

  // Writing back what was only read could undo a later change in another tab.
  effect(() => {
    if (value.value === saved) return;
    saved = value.value;
    if (saved === fallback) localStorage.removeItem(name);
    else localStorage.setItem(name, JSON.stringify(saved));
  });
  addEventListener('storage', ({ key }) => {
    if (key === name) value.value = saved = read();
  });
  return value;
}
