// A slice as a plot or a heat map.
import type { ComponentChildren, TargetedMouseEvent } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Axis, Drawing, Sample, Scale } from './slices';
import { faultOf, finite, scaleOf, short, subscript, ticksOf } from './slices';
import { t } from './words';

const DOTS_MAX = 100;
const REACH_PIXELS = 1.5;

/** From dark blue through green to yellow, ever lighter. arrays.css has the same for the key. */
const RAMP = [
  [36, 30, 92],
  [40, 96, 160],
  [36, 156, 150],
  [120, 200, 96],
  [248, 232, 72],
];

type Standout = Sample & { weight: number };

interface Props {
  drawing: Drawing;
  name: string;
  onChoose: (at: number[]) => void;
}

function colourOf(share: number): number[] {
  const position = share * (RAMP.length - 1);
  const index = Math.min(Math.floor(position), RAMP.length - 2);
  const [from = [], to = []] = RAMP.slice(index);

  return from.map((part, channel) => part + ((to[channel] ?? 0) - part) * (position - index));
}

/** Each cell is shown by whichever of its extremes is further from the usual, so spikes stay. */
function standouts({ cells }: Drawing): Standout[] {
  const sorted = cells.flatMap(finite).sort((a, b) => a - b);
  const usual = sorted[sorted.length >> 1] ?? 0;
  const weigh = (sample: Sample) => ({
    ...sample,
    weight: typeof sample.number === 'number' ? Math.abs(sample.number - usual) : Infinity,
  });

  return cells.map((samples) =>
    samples.map(weigh).reduce((a, b) => (b.weight >= a.weight ? b : a)),
  );
}

/** The cells of an axis that are within reach of the pointer, of which each may be a pixel's part. */
function cellsNear(offset: number, pixels: number, count: number): number[] {
  const reach = pixels / count < 2 * REACH_PIXELS ? REACH_PIXELS : 0;
  const [first = 0, last = 0] = [-reach, reach].map((shift) =>
    Math.min(Math.max(Math.floor(((offset + shift) / pixels) * count), 0), count - 1),
  );

  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

/** A few round indices of an axis. */
function Indices({
  drawing,
  axis,
  side,
}: {
  drawing: Drawing;
  axis: Axis | null;
  side: 'left' | 'top';
}) {
  const { dimension = 0, step = 1, cells = 1 } = axis ?? {};
  const range = drawing.slice[dimension];

  return (
    <div class={side === 'left' ? 'x-labels' : 'y-labels'}>
      {axis &&
        range &&
        ticksOf(range).map((index) => (
          <span
            key={index}
            style={{ [side]: `${(100 * (index - range.first + 0.5)) / (cells * step)}%` }}
          >
            {index}
          </span>
        ))}
    </div>
  );
}

/** It tells of the cell under the pointer. */
function Surface(props: Props & { shown: Standout[]; children: ComponentChildren }) {
  const { drawing, name, shown, onChoose, children } = props;
  const [width, height] = [drawing.columns?.cells ?? 1, drawing.rows?.cells ?? 1];
  const [pointed, setPointed] = useState<number>();
  const cellAt = ({ currentTarget, clientX, clientY }: TargetedMouseEvent<HTMLElement>) => {
    const box = currentTarget.getBoundingClientRect();
    const weight = (cell: number) => shown[cell]?.weight ?? 0;

    return cellsNear(clientY - box.top, box.height, height)
      .flatMap((row) =>
        cellsNear(clientX - box.left, box.width, width).map((column) => row * width + column),
      )
      .reduce((a, b) => (weight(b) > weight(a) ? b : a));
  };
  const samples = drawing.cells[pointed ?? -1];
  const [x, y] = [((pointed ?? 0) % width) / width, Math.floor((pointed ?? 0) / width) / height];
  const reduced = (drawing.rows?.step ?? 1) * (drawing.columns?.step ?? 1) > 1;

  return (
    <div
      class={`surface ${reduced ? 'reduced' : ''}`}
      role="img"
      aria-label={t(drawing.rows ? 'Heat map of {name}' : 'Plot of {name}', { name })}
      onMouseMove={(event) => setPointed(cellAt(event))}
      onMouseLeave={() => setPointed(undefined)}
      onClick={(event) => {
        const at = shown[cellAt(event)]?.at;

        if (reduced && at) onChoose(at);
      }}
    >
      {children}
      {samples && (
        <>
          <i
            class="pointed"
            style={{
              left: `${100 * x}%`,
              top: `${100 * y}%`,
              width: `${100 / width}%`,
              height: `${100 / height}%`,
            }}
          />
          <code
            class={`reading ${x < 0.5 ? 'right' : ''} ${drawing.rows && y < 0.5 ? 'low' : ''}`}
            role="tooltip"
          >
            {samples.map(({ at, value }) => `${subscript(drawing, at)} = ${value}`).join('\n')}
          </code>
        </>
      )}
    </div>
  );
}

/** A cell may be smaller than a pixel, so these are drawn over the rest at a size that shows. */
function Faults({ drawing }: { drawing: Drawing }) {
  const [width, height] = [drawing.columns?.cells ?? 1, drawing.rows?.cells ?? 1];
  const path = (fault: string) =>
    drawing.cells
      .map((samples, cell) =>
        faultOf(samples) === fault ? `M${cell % width} ${Math.floor(cell / width)}h1v1h-1z` : '',
      )
      .join('');

  return (
    <svg viewBox={`0 0 ${width} ${height}`} preserveAspectRatio="none">
      <path class="infinity" d={path('infinity')} />
      <path class="nan" d={path('nan')} />
    </svg>
  );
}

function Curve({ drawing, scale }: { drawing: Drawing; scale: Scale }) {
  const { cells } = drawing;
  const points = cells.map((samples, cell) =>
    finite(
      samples.toSorted((a, b) => a.at.reduce((sum, index, i) => sum + index - (b.at[i] ?? 0), 0)),
    ).map((value) => `${cell + 0.5} ${(1 - scale.share(value)).toFixed(4)}`),
  );
  // It breaks where no element is finite.
  const line = points.flatMap((own, cell) =>
    own.map((point, index) => `${index > 0 || points[cell - 1]?.length ? 'L' : 'M'}${point}h0`),
  );

  return (
    <svg viewBox={`0 0 ${cells.length} 1`} preserveAspectRatio="none">
      <path class="rule" d={[0, 0.5, 1].map((y) => `M0 ${y}H${cells.length}`).join('')} />
      <path class="curve" d={line.join('')} />
      {cells.length <= DOTS_MAX && (
        <path
          class="curve dots"
          d={points
            .flat()
            .map((point) => `M${point}h0`)
            .join('')}
        />
      )}
    </svg>
  );
}

function Values({ scale }: { scale?: Scale }) {
  const values = scale ? new Set([scale.low, scale.low / 2 + scale.high / 2, scale.high]) : [];

  return (
    <div class="y-labels">
      {[...values].map((value) => (
        <span key={value} style={{ top: `${100 * (1 - (scale?.share(value) ?? 0))}%` }}>
          {short(value)}
        </span>
      ))}
    </div>
  );
}

function Colours({ drawing, scale, shown }: { drawing: Drawing; scale: Scale; shown: Standout[] }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [width, height] = [drawing.columns?.cells ?? 1, drawing.rows?.cells ?? 1];

  useEffect(() => {
    const image = new ImageData(width, height);

    shown.forEach((sample, cell) => {
      if (typeof sample.number === 'number')
        image.data.set([...colourOf(scale.share(sample.number)), 255], 4 * cell);
    });
    canvas.current?.getContext('2d')?.putImageData(image, 0, 0);
  }, [drawing]);
  return <canvas ref={canvas} width={width} height={height} />;
}

export function Chart(props: Props) {
  const { drawing } = props;
  const { rows, columns } = drawing;
  const [scale, shown] = useMemo(() => [scaleOf(drawing), standouts(drawing)] as const, [drawing]);

  return (
    <div class={`chart ${rows ? 'heat-map' : 'plot'}`}>
      {rows ? <Indices drawing={drawing} axis={rows} side="top" /> : <Values scale={scale} />}
      <Surface {...props} shown={shown}>
        {scale &&
          (rows ? (
            <Colours drawing={drawing} scale={scale} shown={shown} />
          ) : (
            <Curve drawing={drawing} scale={scale} />
          ))}
        <Faults drawing={drawing} />
      </Surface>
      <Indices drawing={drawing} axis={columns} side="left" />
      {rows && scale && (
        <div class="key">
          <Values scale={scale} />
        </div>
      )}
    </div>
  );
}
