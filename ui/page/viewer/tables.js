import { ACTIVITY_COLOURS, baseName, element, percent, placeLink, section } from './parts.js';
/** @import { Context, Phrase, Profile, Split, Time } from './types' */
/** @typedef {(Node | string)[]} Cells */

const FIRST_ROWS = 15;
const LEAST_WAIT = 0.001;

/** @type {(context: Context, headings: Phrase[], numbers: number, rows: Cells[]) => HTMLElement} */
export function table({ t }, headings, numbers, rows) {
  /** @type {(tag: 'th' | 'td', cells: Cells) => HTMLElement} */
  const row = (tag, cells) =>
    element(
      'tr',
      {},
      ...cells.map((cell, index) =>
        element(tag, { className: index < numbers ? 'profile-number' : '' }, cell),
      ),
    );
  const all = rows.map((cells) => row('td', cells));
  const body = element('tbody', {}, ...all.slice(0, FIRST_ROWS));
  const more = element('button', { hidden: all.length <= FIRST_ROWS }, t('Show more'));
  const head = element('thead', {}, row('th', headings.map(t)));

  more.onclick = () => {
    body.append(...all.slice(body.childElementCount, 4 * body.childElementCount));
    more.hidden = body.childElementCount === all.length;
  };
  return element('div', {}, element('table', {}, head, body), more);
}

/** @type {(split: Split, ranks: string) => Cells} */
function splitCells({ seconds, compute, mpi, openmp, io }, ranks) {
  const shares = [compute, mpi, openmp, io];
  const parts = shares.map((share, index) => {
    const part = element('i');

    Object.assign(part.style, { width: percent(share), background: ACTIVITY_COLOURS[index] });
    return part;
  });
  const bar = element('span', { className: 'profile-bar' }, ...parts);

  return [seconds.toFixed(2), ...shares.map(percent), element('span', {}, bar, ranks)];
}

/** @type {(context: Context, profile: Profile) => HTMLElement[]} */
export function jobSections(context, { job, groups = [], waits = [] }) {
  if (job === undefined) return [];

  const { t } = context;
  const splits = [
    splitCells(job, `${t('All')} (${job.ranks})`),
    ...(groups.length > 1 ? groups : []).map((group) => splitCells(group, group.ranks)),
  ];
  const waiting = waits
    .filter(({ share }) => share >= LEAST_WAIT)
    .map((wait) => [
      percent(wait.share),
      wait.call,
      placeLink(context, wait),
      wait.late?.ranks ?? '',
      wait.late ? placeLink(context, wait.late) : '',
    ]);

  return [
    section(
      t('Wall time of the job'),
      table(context, ['Seconds', 'Compute', 'MPI', 'OpenMP waiting', 'I/O', 'Ranks'], 5, splits),
    ),
    section(
      t('Where ranks wait'),
      table(context, ['Share', 'Call', 'Line', 'Waits for ranks', 'Still at'], 1, waiting),
    ),
  ];
}

/** @type {(context: Context, profile: Profile) => [Phrase, HTMLElement][]} */
function timeTables(context, { functions, lines, libraries, threads }) {
  /** @type {(time: Time) => string[]} */
  const times = ({ share, total }) => [percent(share), percent(total)];
  const byFunction = functions.map((row) => [
    ...times(row),
    row.name,
    baseName(row.binary),
    [...new Set(row.callers.map(({ name }) => name))].slice(0, 3).join(', '),
  ]);
  const byLine = lines.map((row) => [...times(row), placeLink(context, row), baseName(row.binary)]);
  const byLibrary = libraries.map((row) => [...times(row), row.binary]);
  const byThread = threads.map(({ share, waiting, name, tid, rank }) => [
    percent(share),
    percent(waiting),
    `${rank === undefined ? '' : `${rank}: `}${name} ${tid}`,
  ]);

  return [
    [
      'Function',
      table(context, ['Self', 'Total', 'Function', 'Library', 'Called by'], 2, byFunction),
    ],
    ['Line', table(context, ['Self', 'Total', 'Line', 'Library'], 2, byLine)],
    ['Library', table(context, ['Self', 'Total', 'Library'], 2, byLibrary)],
    ['Thread', table(context, ['Share', 'Waiting', 'Thread'], 2, byThread)],
  ];
}

/** @type {(context: Context, profile: Profile) => HTMLElement} */
export function timeSection(context, profile) {
  const shown = element('div');
  const tabs = timeTables(context, profile).map(([name, content]) => {
    const tab = element('button', {}, context.t(name));

    tab.onclick = () => {
      for (const other of tabs) other.ariaPressed = String(other === tab);
      shown.replaceChildren(content);
    };
    return tab;
  });

  tabs[0]?.click();
  return section(context.t('Time'), element('p', { className: 'profile-tabs' }, ...tabs), shown);
}
