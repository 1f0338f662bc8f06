import { ACTIVITY_COLOURS, activityLegend, baseName, element, hashOf, section } from './parts.js';
/** @import { Context, Timeline, Tree, TreeNode } from './types' */

const USUAL_HEIGHT = 320;
const LABEL_PIXELS = 16;

/** The node, or its nearest caller, whose source there is. */
/** @type {(context: Context, tree: Tree, cell: number) => TreeNode | undefined} */
function ownNode(context, { nodes, files }, cell) {
  let node = nodes[cell];

  while (node && !context.has(files[node[2]] ?? '')) node = nodes[node[0]];
  return node;
}

/** Computing has a shade for each function. */
/** @type {(context: Context, tree: Tree, cell: number, node: TreeNode) => string} */
function cellColour(context, tree, cell, node) {
  const name = tree.frames[(ownNode(context, tree, cell) ?? node)[1]]?.[0] ?? '';

  if (node[4] > 0) return ACTIVITY_COLOURS[node[4]] ?? '';
  if (tree.frames[node[1]]?.[1] === '[waiting]') return ACTIVITY_COLOURS[4] ?? '';
  return `hsl(${120 + (hashOf(name) % 35)} 43% ${34 + (hashOf(name) % 23)}%)`;
}

/** @type {(context: Context, tree: Tree, timeline: Timeline) => HTMLCanvasElement} */
function paintCells(context, tree, { rows }) {
  const canvas = element('canvas', { width: rows[0]?.cells.length ?? 0, height: rows.length });
  const brush = canvas.getContext('2d');
  const colours = tree.nodes.map((node, cell) => cellColour(context, tree, cell, node));

  rows.forEach(({ cells }, y) =>
    cells.forEach((cell, x) => {
      if (brush === null || cell < 0) return;
      brush.fillStyle = colours[cell] ?? '';
      brush.fillRect(x, y, 1, 1);
    }),
  );
  return canvas;
}

/** @type {(timeline: Timeline, rowPixels: number) => HTMLElement} */
function rowLabels({ rows }, rowPixels) {
  const every = Math.ceil(LABEL_PIXELS / rowPixels);
  const labels = rows
    .filter((_, index) => index % every === 0)
    .map(({ name }) => element('div', { title: name }, name));

  for (const label of labels) label.style.height = `${every * rowPixels}px`;
  return element('div', { className: 'profile-labels' }, ...labels);
}

/** @type {(context: Context, tree: Tree, timeline: Timeline) => HTMLElement} */
export function timelineSection(context, tree, timeline) {
  const { rows, step } = timeline;
  const rowPixels = Math.min(20, Math.max(1, Math.floor(USUAL_HEIGHT / rows.length)));
  const canvas = paintCells(context, tree, timeline);
  const status = element('p', { className: 'profile-status' });
  /** @type {(event: MouseEvent) => { name: string, time: number, cell: number }} */
  const cellAt = ({ offsetX, offsetY }) => {
    const row = rows[Math.floor(offsetY / rowPixels)];
    const column = Math.floor((offsetX / canvas.clientWidth) * canvas.width);

    return { name: row?.name ?? '', time: column * step, cell: row?.cells[column] ?? -1 };
  };

  canvas.style.height = `${rowPixels * rows.length}px`;
  canvas.onmousemove = (event) => {
    const { name, time, cell } = cellAt(event);
    const own = ownNode(context, tree, cell);
    const place = own ? `${baseName(tree.files[own[2]] ?? '')}:${own[3]}` : '';
    const leaf = tree.frames[tree.nodes[cell]?.[1] ?? -1]?.[0];

    status.textContent = [name, `${time.toFixed(3)} s`, place, leaf].filter(Boolean).join(' · ');
  };
  canvas.onclick = (event) => {
    const own = ownNode(context, tree, cellAt(event).cell);

    if (own) context.open(tree.files[own[2]] ?? '', own[3]);
  };
  status.textContent = `0 – ${(canvas.width * step).toFixed(2)} s`;
  return section(
    context.t('Timeline'),
    status,
    element(
      'div',
      { className: 'profile-scroll profile-timeline' },
      rowLabels(timeline, rowPixels),
      canvas,
    ),
    activityLegend(context),
  );
}
