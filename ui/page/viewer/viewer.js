// Draws a profile, in an HTML file of its own and on the page alike.
import { flameSection } from './flame.js';
import { element } from './parts.js';
import { sourcePane } from './source.js';
import { jobSections, timeSection } from './tables.js';
import { timelineSection } from './timeline.js';
/** @import { Context, Profile } from './types' */

/** @type {(t: Context['t'], profile: Profile) => HTMLElement} */
function summaryOf(t, { samples, seconds, clock }) {
  const kind = t(clock === 'wall' ? 'of wall time, over all threads' : 'of processor time');
  const time = seconds === undefined ? '' : ` · ${seconds.toFixed(2)} s ${kind}`;

  return element('p', { className: 'profile-status' }, `${samples} ${t('samples')}${time}`);
}

/** @type {(root: HTMLElement, profile: Profile, t: Context['t']) => void} */
export function drawProfile(root, profile, t) {
  const { tree, timeline, sources } = profile;
  const { pane, select } = sourcePane(t, sources);
  const files = new Set(sources.map(({ file }) => file));
  /** @type {Context} */
  const context = {
    t,
    select,
    has: (file) => files.has(file),
    open: (file, line) => {
      select(file, line);
      pane.scrollIntoView({ block: 'nearest' });
    },
  };

  root.classList.add('profile');
  root.replaceChildren(
    summaryOf(t, profile),
    ...jobSections(context, profile),
    flameSection(context, tree),
    ...(timeline.rows.length > 0 ? [timelineSection(context, tree, timeline)] : []),
    timeSection(context, profile),
    ...(sources.length > 0 ? [pane] : []),
  );
  select(sources[0]?.file ?? '', 0);
}
