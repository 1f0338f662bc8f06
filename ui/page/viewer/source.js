import { element, percent, section } from './parts.js';
/** @import { Context, Source } from './types' */

/** @type {(source: Source, chosen: number) => HTMLElement[]} */
function sourceRows({ lines }, chosen) {
  const hottest = lines.reduce((most, [, , self]) => Math.max(most, self), 1e-9);
  /** @type {(share: number) => HTMLElement} */
  const figure = (share) =>
    element('td', { className: 'profile-number' }, share > 0 ? percent(share) : '');

  return lines.map(([line, text, self, total], index) => {
    const number = element('td', { className: 'profile-number' }, String(line));
    const row = element('tr', {}, figure(self), figure(total), number, element('td', {}, text));

    row.style.background = `rgb(232 89 12 / ${(0.45 * self) / hottest})`;
    row.classList.toggle('profile-gap', index > 0 && lines[index - 1]?.[0] !== line - 1);
    row.ariaCurrent = line === chosen ? 'true' : null;
    return row;
  });
}

/** @type {(t: Context['t'], sources: Source[]) => { pane: HTMLElement, select: Context['select'] }} */
export function sourcePane(t, sources) {
  const files = sources.map(({ file }) => element('option', { value: file }, file));
  const choice = element('select', { ariaLabel: t('Source') }, ...files);
  const headings = [t('Self'), t('Total'), t('Line'), ''].map((text) =>
    element('th', { className: 'profile-number' }, text),
  );
  const body = element('tbody');
  const listing = element(
    'div',
    { className: 'profile-scroll profile-source', tabIndex: 0 },
    element('table', {}, element('thead', {}, element('tr', {}, ...headings)), body),
  );

  /** With a line of 0, the hottest is chosen. @type {Context['select']} */
  function select(file, line) {
    const source = sources.find((each) => each.file === file);

    if (source === undefined) return;
    const chosen = line || [...source.lines].sort((a, b) => b[2] - a[2] || b[3] - a[3])[0]?.[0];
    const rows = sourceRows(source, chosen ?? 0);

    choice.value = file;
    body.replaceChildren(...rows);
    listing.scrollTop = (rows.find((row) => row.ariaCurrent)?.offsetTop ?? 0) - 120;
  }

  choice.oninput = () => select(choice.value, 0);
  return { pane: section(t('Source'), choice, listing), select };
}
