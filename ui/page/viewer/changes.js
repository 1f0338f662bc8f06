// Draws why one build is faster than another.
import { flameSection } from './flame.js';
import { element, percent, placeLink, section } from './parts.js';
import { table } from './tables.js';
/** @import { Context, Explanation, TreeNode } from './types' */

/** @type {(seconds: number) => string} */
const milliseconds = (seconds) => `${(1000 * seconds).toFixed(1)} ms`;

/** @type {(context: Context, explanation: Explanation) => HTMLElement} */
function changesSection(context, { paired, across_inlining, changes }) {
  const { t } = context;
  const rows = changes.map(({ name, before, after, clear }) => {
    const change = `${after > before ? '+' : ''}${milliseconds(after - before)}`;

    return paired
      ? [milliseconds(before), milliseconds(after), clear ? change : t('within the noise'), name]
      : [milliseconds(before), name];
  });
  const note = t('Inlined code counts in its caller, since a build has no debug information.');

  return section(
    t('Processor time by function'),
    element('p', { hidden: across_inlining }, note),
    paired
      ? table(context, ['Before', 'After', 'Change', 'Function'], 3, rows)
      : table(context, ['Time', 'Function'], 1, rows),
  );
}

/** @type {(context: Context, loops: NonNullable<Explanation['loops']>) => HTMLElement} */
function loopsSection(context, loops) {
  const rows = loops.map((loop) => [
    percent(loop.share),
    placeLink(context, loop),
    element('div', {}, ...loop.remarks.map(({ text }) => element('div', {}, text))),
  ]);

  return section(
    context.t('Hottest loops'),
    table(context, ['Share', 'Line', 'What the compiler says'], 1, rows),
  );
}

/** @type {(root: HTMLElement, explanation: Explanation, t: Context['t']) => void} */
export function drawExplanation(root, explanation, t) {
  const { paired, tree, loops = [] } = explanation;
  const context = { t, has: () => false, select: () => undefined, open: () => undefined };
  const nodes = paired
    ? tree.nodes
    : tree.nodes.map((node) => /** @type {TreeNode} */ (node.slice(0, -1)));

  root.classList.add('profile');
  root.replaceChildren(
    changesSection(context, explanation),
    flameSection(context, { ...tree, nodes }),
    ...(loops.length > 0 ? [loopsSection(context, loops)] : []),
  );
}
