// Kernels: the choice of thread or work-item, their buffers, and a checker's findings.
import { signal } from '@preact/signals';
import { useState } from 'preact/hooks';
import { useLoading } from '../shared/hooks';
import { Icon } from '../shared/icon';
import { Empty, Loaded } from '../shared/widgets';
import { Check, Hint, Section, Tool } from './parts';
import { reveal } from './place';
import type { DeviceBuffer, Finding, Kernel, Triple } from './protocol';
import type { Run } from './run';
import { t } from './words';

const PAGE = 100;
const LENGTH_MAX = 65536;

/** How many elements to read of a buffer whose length is unknown; 0 for the array length. */
const askedLength = signal(0);

/** It keeps what is being typed, which an answer from the adapter would otherwise overwrite. */
function NumberInput(props: {
  value: number;
  min: number;
  max?: number;
  'aria-label'?: string;
  title?: string;
  disabled?: boolean;
  onChange: (value: number) => void;
}) {
  const { value, onChange, ...rest } = props;
  const [typed, setTyped] = useState<string>();

  return (
    <input
      type="number"
      {...rest}
      value={typed ?? value}
      onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      onChange={({ currentTarget }) => {
        onChange(Number(currentTarget.value));
        setTyped(undefined);
      }}
      onBlur={() => setTyped(undefined)}
    />
  );
}

function Position(props: {
  label: string;
  value: Triple;
  size: number[];
  onChange: (value: number[]) => void;
}) {
  const { label, value, size, onChange } = props;

  return (
    <div class="item position">
      <small class="grow">{label}</small>
      {value.map((number, axis) => (
        <NumberInput
          key={axis}
          aria-label={`${label} ${'xyz'.charAt(axis)}`}
          title={size[axis] ? `0 – ${size[axis] - 1}` : undefined}
          min={0}
          disabled={size[axis] === 1}
          value={number}
          onChange={(chosen) => onChange(value.with(axis, chosen))}
        />
      ))}
    </div>
  );
}

function Positions({ kernel, aim }: { kernel: Kernel; aim: (where: object) => void }) {
  const { api, focus, groups, group_size: size } = kernel;
  const shape = (triple: Triple) => triple.join('×').replace(/(×1)+$/, '');

  if (focus === null) return null;
  return (
    <>
      <Position
        label={api === 'cuda' ? t('Block') : t('Work-group')}
        value={focus.group}
        size={groups}
        onChange={(group) => aim({ group })}
      />
      {api === 'cuda' ? (
        <Position
          label={t('Thread')}
          value={focus.item}
          size={size}
          onChange={(item) => aim({ item })}
        />
      ) : (
        <Position
          label={t('Work-item')}
          value={focus.global}
          size={groups.map((count, axis) => count * (size[axis] ?? 1))}
          onChange={(global) => aim({ global })}
        />
      )}
      <Hint>
        {t(
          api === 'cuda'
            ? '{groups} blocks of {size} threads'
            : '{groups} work-groups of {size} work-items',
          { groups: shape(groups), size: shape(size) },
        )}
      </Hint>
    </>
  );
}

export function Picker({ run }: { run: Run }) {
  const threadId = run.thread.value;
  const { value, error } = useLoading(
    async () =>
      threadId === undefined
        ? []
        : (await run.job.request<{ kernels: Kernel[] }>('tunan/kernels', { threadId })).kernels,
    '',
    `${run.frames.value[0]?.id ?? ''} ${run.edition.value}`,
  );
  const focused = value?.find(({ focus }) => focus !== null);
  const aim = (where: object) =>
    run.attempt(run.job.request('tunan/focus', { threadId, ...where }).finally(() => run.update()));

  return (
    <Section title={t('Kernel')}>
      {value?.length ? (
        <select
          aria-label={t('Kernel')}
          value={focused?.id ?? ''}
          onInput={({ currentTarget }) => aim({ kernel: Number(currentTarget.value) })}
        >
          {!focused && <option value="">{t('The host')}</option>}
          {value.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </select>
      ) : (
        <Hint>{error ?? t('None is stopped. Set a breakpoint in one.')}</Hint>
      )}
      {focused && <Positions kernel={focused} aim={aim} />}
    </Section>
  );
}

interface Part {
  name: string;
  start: number;
  changedOnly: boolean;
}

/** Once the adapter has gone, there are only the first elements that it left. */
async function fetchBuffers(run: Run, { start, changedOnly }: Part): Promise<DeviceBuffer[]> {
  if (run.live)
    return (
      await run.job.request<{ buffers: DeviceBuffer[] }>('tunan/buffers', {
        threadId: run.thread.peek(),
        start,
        count: PAGE,
        length: askedLength.peek(),
        changedOnly,
      })
    ).buffers;
  return run.lastBuffers.peek().map((buffer) => ({
    ...buffer,
    elements: buffer.elements
      .filter(({ before, after }) => !changedOnly || before !== after)
      .slice(start, start + PAGE),
  }));
}

function Elements({ buffer }: { buffer: DeviceBuffer }) {
  return (
    <div class="scroll">
      <table class="mono dense" aria-label={buffer.name}>
        <thead>
          <tr>
            <th class="number">{t('Index')}</th>
            <th class="number">{t('Before')}</th>
            <th class="number">{t('After')}</th>
            <td class="clip" />
          </tr>
        </thead>
        <tbody>
          {buffer.elements.map(({ index, before, after }) => (
            <tr key={index} class={before !== null && before !== after ? 'differs' : undefined}>
              <td class="number muted">{index}</td>
              <td class="number">{before ?? '–'}</td>
              <td class="number">{after}</td>
              <td />
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function caveatOf({ length, total, compared }: DeviceBuffer): string {
  if (length === 0 && total !== 0) return t('It cannot be read: it may have been freed.');
  if (compared < length)
    return t('Only {compared} elements were read at the first stop in this launch.', { compared });
  return total === null
    ? t('Before is as at the first stop in this launch. The real length is unknown.')
    : t('Before is as at the first stop in this launch.');
}

function Length({ buffer, onChange }: { buffer: DeviceBuffer; onChange: () => void }) {
  const ask = (length: number) => {
    askedLength.value = Math.min(Math.max(Math.trunc(length), 0), LENGTH_MAX);
    onChange();
  };

  return (
    <label class="row length">
      {t('Length')}
      <NumberInput
        min={1}
        max={Math.min(LENGTH_MAX, buffer.total ?? LENGTH_MAX)}
        value={askedLength.value || buffer.length}
        onChange={ask}
      />
    </label>
  );
}

export function Buffers({ run }: { run: Run }) {
  const [part, setPart] = useState({ name: '', start: 0, changedOnly: false });
  const { start, changedOnly } = part;
  const buffers = useLoading(
    () => fetchBuffers(run, part),
    '',
    JSON.stringify([
      part,
      askedLength.value,
      run.frames.value[0]?.id,
      run.edition.value,
      run.live,
      run.lastBuffers.value.length,
    ]),
  );
  const show = (all: DeviceBuffer[]) => {
    const buffer =
      all.find(({ name }) => name === part.name) ?? all.find(({ changed }) => changed) ?? all[0];

    if (buffer === undefined)
      return (
        <Empty icon="debug" title={t('No buffers yet')}>
          {run.state.value?.kind === 'opencl'
            ? t('They show when a kernel has stopped or ended.')
            : t('They show at a stop in a kernel, and at the stops that follow it.')}
        </Empty>
      );

    const total = changedOnly ? (buffer.changed ?? 0) : buffer.length;
    const turn = (to: number) => setPart({ name: buffer.name, start: to, changedOnly });

    return (
      <div class="buffers">
        <ul>
          {all.map(({ name, type, total, changed }) => (
            <li key={name}>
              <button
                class="text item"
                aria-current={name === buffer.name}
                onClick={() => setPart({ name, start: 0, changedOnly })}
              >
                <span class="grow clip">
                  {name} <span class="muted">{`${type}[${total ?? ''}]`}</span>
                </span>
                {changed ? (
                  <span class="badge interrupted">{t('{changed} changed', { changed })}</span>
                ) : null}
              </button>
            </li>
          ))}
        </ul>
        <div class="grow column">
          <div class="bar">
            <Check
              label={t('Only what changed')}
              checked={changedOnly}
              onChange={(on) => setPart({ name: buffer.name, start: 0, changedOnly: on })}
            />
            {buffer.sampled && <Length buffer={buffer} onChange={() => turn(0)} />}
            <small class="grow number">{`${Math.min(start + 1, total)}–${start + buffer.elements.length} / ${total}`}</small>
            <Tool
              label={t('Earlier')}
              path="M10 3L5 8l5 5"
              disabled={start === 0}
              onClick={() => turn(start - PAGE)}
            />
            <Tool
              label={t('Later')}
              path="M6 3l5 5-5 5"
              disabled={start + PAGE >= total || buffer.elements.length < PAGE}
              onClick={() => turn(start + PAGE)}
            />
          </div>
          {buffer.sampled && <Hint>{caveatOf(buffer)}</Hint>}
          <Elements buffer={buffer} />
        </div>
      </div>
    );
  };

  return <Loaded from={buffers}>{show}</Loaded>;
}

export function Findings({ findings }: { findings: Finding[] }) {
  if (findings.length === 0)
    return (
      <Empty icon="check" title={t('No findings')}>
        {t('Invalid accesses and races show here, each with its line.')}
      </Empty>
    );
  return (
    <ul class="scroll findings">
      {findings.map(({ severity, message, detail, location, line, count }, index) => (
        <li key={index}>
          <button
            class="text item"
            onClick={() => location && reveal(location.path, line, severity)}
          >
            <Icon name={severity} />
            <span class="grow">
              {message} {count > 1 && <span class="badge">×{count}</span>}
              {detail && <p class="muted">{detail}</p>}
            </span>
            {location && <small>{`${location.name}:${line}`}</small>}
          </button>
        </li>
      ))}
    </ul>
  );
}
