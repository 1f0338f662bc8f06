import { signal } from '@preact/signals';

const read = () => location.hash.slice(1).split('/');

/** The parts of `#view/detail`. */
export const route = signal(read());

/** It grows whenever the user comes to a view, or back to the page. */
export const visits = signal(0);

addEventListener('hashchange', () => (route.value = read()));
for (const name of ['hashchange', 'focus']) addEventListener(name, () => visits.value++);
