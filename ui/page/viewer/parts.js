// What the viewer's other files build with. An HTML file gets them all as one module, with the
// lines that begin with "import" left out, so no two may define one name.
/** @import { Context, Phrase, Place } from './types' */

/** @type {readonly Phrase[]} */
export const ACTIVITIES = ['Compute', 'MPI', 'OpenMP waiting', 'I/O', 'Waiting'];
export const ACTIVITY_COLOURS = ['#3f9e63', '#3b82d6', '#a469d1', '#e58a2b', '#9aa3ad'];

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);

  made.append(...children);
  return made;
}

/** @type {(title: string, ...children: Node[]) => HTMLElement} */
export const section = (title, ...children) =>
  element('section', { ariaLabel: title }, element('h2', {}, title), ...children);

/** @type {(share: number) => string} */
export const percent = (share) => `${(100 * share).toFixed(1)}%`;

/** @type {(path: string) => string} */
export const baseName = (path) => path.slice(path.lastIndexOf('/') + 1);

/** @type {(text: string) => number} */
export function hashOf(text) {
  let hash = 0;

  for (let i = 0; i < text.length; i++) hash = (31 * hash + text.charCodeAt(i)) % 1000003;
  return hash;
}

/** @type {(entries: [string, string][]) => HTMLElement} */
export function legend(entries) {
  const keys = entries.map(([name, colour]) => {
    const swatch = element('i');

    swatch.style.background = colour;
    return element('span', {}, swatch, name);
  });

  return element('p', { className: 'profile-legend' }, ...keys);
}

/** @type {(context: Context) => HTMLElement} */
export const activityLegend = ({ t }) =>
  legend(ACTIVITIES.map((name, index) => [t(name), ACTIVITY_COLOURS[index] ?? '']));

/** @type {(context: Context, place: Place) => Node | string} */
export function placeLink(context, { function: name, file, line }) {
  if (file === null) return name ?? '';

  const text = `${baseName(file)}:${line} (${name ?? ''})`;
  const onclick = () => context.open(file, line);
  return context.has(file)
    ? element('button', { className: 'profile-link', title: file, onclick }, text)
    : text;
}
