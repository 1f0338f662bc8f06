import { ACTIVITY_COLOURS, element, hashOf, legend, percent, section } from './parts.js';
/** @import { Context, Tree, TreeNode } from './types' */

/**
 * The calls of one function under one chain of callers, from whichever lines.
 * @typedef {object} Box
 * @property {string} name
 * @property {string} library
 * @property {Box | undefined} parent
 * @property {Map<number, Box>} children
 * @property {number} after
 * @property {number} before
 * @property {TreeNode | undefined} hottest
 */

const NARROWEST = 0.002;
const ROW_PIXELS = 20;
const FASTER = '#3b82d6';
const SLOWER = '#d6453b';

/** @type {(name: string, library: string, parent?: Box) => Box} */
function newBox(name, library, parent) {
  return { name, library, parent, children: new Map(), after: 0, before: 0, hottest: undefined };
}

/** @type {(tree: Tree, title: string) => Box} */
function boxesOf({ frames, nodes }, title) {
  const root = newBox(title, '');
  /** @type {Box[]} */
  const boxes = [];

  for (const node of nodes) {
    const [caller, frame, , , , self, before = 0] = node;
    const parent = boxes[caller] ?? root;
    const box = parent.children.get(frame) ?? newBox(...(frames[frame] ?? ['', '']), parent);

    parent.children.set(frame, box);
    boxes.push(box);
    if (self > (box.hottest?.[5] ?? -1)) box.hottest = node;
    for (let at = /** @type {Box | undefined} */ (box); at && self + before > 0; at = at.parent) {
      at.after += self;
      at.before += before;
    }
  }
  return root;
}

/** In a comparison, what has gone keeps half its width. @type {(box: Box) => number} */
const weightOf = (box) => box.after + box.before;

/** @type {(box: Box, root: Box) => string} */
function colourOf({ name, library, after, before, hottest }, root) {
  /** @type {(colour: string | undefined, strength: number) => string} */
  const tint = (colour, strength) => `color-mix(in srgb, ${colour ?? ''} ${strength}%, #f1f1f1)`;

  if (root.before > 0) {
    const change = (after - before) / Math.max(after, before);

    return tint(change < 0 ? FASTER : SLOWER, Math.min(80, 160 * Math.abs(change)));
  }
  if (library === '[waiting]' || hottest === undefined) return tint(ACTIVITY_COLOURS[4], 55);
  if (hottest[4] > 0) return tint(ACTIVITY_COLOURS[hottest[4]], 45 + (hashOf(name) % 15));
  return `hsl(${70 + (hashOf(library) % 100)} 45% ${68 + (hashOf(name) % 14)}%)`;
}

/** @type {(box: Box, root: Box) => string} */
function describeBox({ name, library, after, before }, root) {
  const time =
    root.before > 0
      ? `${(before / 1e6).toFixed(3)} s → ${(after / 1e6).toFixed(3)} s`
      : percent(after / root.after);

  return [time, name, library].filter(Boolean).join(' · ');
}

/** @type {(context: Context, tree: Tree) => HTMLElement} */
export function flameSection(context, tree) {
  const { t } = context;
  const root = boxesOf(tree, t('All'));
  const graph = element('div', { className: 'profile-flame' });
  const status = element('p', { className: 'profile-status' }, describeBox(root, root));
  const search = element('input', { type: 'search', placeholder: t('Find a function') });
  let focus = root;
  let deepest = 0;

  /** @type {(box: Box, left: number, width: number, depth: number) => void} */
  function addBox(box, left, width, depth) {
    const button = element('button', { title: describeBox(box, root) }, box.name);
    const wanted = search.value.toLowerCase();
    const file = tree.files[box.hottest?.[2] ?? -1];

    button.classList.toggle('profile-dim', !box.name.toLowerCase().includes(wanted));
    button.onmouseenter = button.onfocus = () => (status.textContent = button.title);
    button.onclick = () => {
      focus = box;
      drawBoxes();
      if (file !== undefined) context.select(file, box.hottest?.[3] ?? 0);
    };
    Object.assign(button.style, {
      left: `${100 * left}%`,
      width: `${100 * width}%`,
      top: `${depth * ROW_PIXELS}px`,
      background: colourOf(box, root),
    });
    deepest = Math.max(deepest, depth);
    graph.append(button);
  }

  function drawBoxes() {
    /** @type {Box[]} */
    const callers = [];

    for (let box = focus.parent; box; box = box.parent) callers.unshift(box);
    deepest = 0;
    graph.replaceChildren();
    callers.forEach((box, depth) => addBox(box, 0, 1, depth));

    const queue = [{ box: focus, left: 0, depth: callers.length }];
    for (const { box, left, depth } of queue) {
      let next = left;

      addBox(box, left, weightOf(box) / weightOf(focus), depth);
      for (const child of [...box.children.values()].sort((a, b) => weightOf(b) - weightOf(a))) {
        if (weightOf(child) / weightOf(focus) >= NARROWEST)
          queue.push({ box: child, left: next, depth: depth + 1 });
        next += weightOf(child) / weightOf(focus);
      }
    }
    graph.style.height = `${(deepest + 1) * ROW_PIXELS}px`;
  }

  const changes = legend([
    [t('Faster'), FASTER],
    [t('Slower'), SLOWER],
  ]);
  changes.hidden = root.before === 0;
  search.ariaLabel = search.placeholder;
  search.oninput = drawBoxes;
  drawBoxes();
  return section(
    t('Flame graph'),
    element('div', { className: 'profile-tools' }, status, search),
    element('div', { className: 'profile-scroll' }, graph),
    changes,
  );
}
