import { signal } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { messageOf } from '../shared/api';
import { useLoading } from '../shared/hooks';
import { CHART, CROSS, Hint, Line, PENCIL, Section, Tool } from './parts';
import { address, draw, panel } from './place';
import type { Scope, Variable } from './protocol';
import type { Run } from './run';
import { stored } from './stored';
import { t } from './words';

const PAGE = 100;
const CHIP =
  'M4 4h8v8H4zM6.5 1.5V4m3-2.5V4m-3 8v2.5m3-2.5v2.5M1.5 6.5H4m-2.5 3H4m8-3h2.5M12 9.5h2.5';

/** By path, so that a tree stays as it was from one stop to the next. */
const opened = signal<Partial<Record<string, boolean>>>({});
const watches = stored<string[]>('watches', () => []);

interface NodeProps {
  run: Run;
  path: string;
  variable: Variable;
  /** The reference that lists it, through which it is set. */
  parent?: number;
  /** What stands for it in the program's language, where that is known. */
  expression?: string;
  openAtFirst?: boolean;
  children?: ComponentChildren;
}

function isDrawable(run: Run, { type = '', indexedVariables }: Variable): boolean {
  return (
    run.state.value?.kind !== 'tee' &&
    (indexedVariables !== undefined || /^(const )?\w+::\w*(vector|array|valarray)</.test(type))
  );
}

function Node(props: NodeProps) {
  const { run, path, variable, parent, expression, openAtFirst = false, children } = props;
  const { name, value, type, variablesReference, memoryReference, changed } = variable;
  const open = variablesReference > 0 && (opened.value[path] ?? openAtFirst);
  const [editing, setEditing] = useState(false);
  const assign = (text: string) =>
    run.attempt(
      run.job
        .request('setVariable', { variablesReference: parent, name, value: text })
        .then(() => run.update()),
    );
  const showMemory = () => {
    address.value = memoryReference ?? '';
    panel.value = 'memory';
  };

  return (
    <li>
      <div class="item" title={[type, value].filter(Boolean).join('\n')}>
        {variablesReference > 0 ? (
          <button
            class="text name"
            aria-expanded={open}
            onClick={() => (opened.value = { ...opened.value, [path]: !open })}
          >
            {name}
          </button>
        ) : (
          <span class="name">{name}</span>
        )}
        {editing ? (
          <Line
            label={t('New value')}
            value={value}
            onEnter={assign}
            onClose={() => setEditing(false)}
          />
        ) : (
          <span class="grow clip value">{changed ? <mark>{value}</mark> : value}</span>
        )}
        {memoryReference && (
          <Tool label={t('Show the memory at {name}', { name })} path={CHIP} onClick={showMemory} />
        )}
        {expression && isDrawable(run, variable) && (
          <Tool label={t('Draw {name}', { name })} path={CHART} onClick={() => draw(expression)} />
        )}
        {parent && !/^[{[]/.test(value) && (
          <Tool label={t('Set {name}', { name })} path={PENCIL} onClick={() => setEditing(true)} />
        )}
        {children}
      </div>
      {open && (
        <ul>
          <Members run={run} path={path} variable={variable} />
        </ul>
      )}
    </li>
  );
}

/** A long container comes in parts, and each but the last ends in what stands for the rest. */
function Rest({ run, path, variable, before }: NodeProps & { before: number }) {
  const [open, setOpen] = useState(false);

  return open ? (
    <Members run={run} path={path} variable={variable} before={before} />
  ) : (
    <button class="plain more" onClick={() => setOpen(true)}>
      {t('Show elements beyond these {count}', { count: before })}
    </button>
  );
}

function Members({ run, path, variable, before = 0 }: NodeProps & { before?: number }) {
  const { variablesReference: parent, indexedVariables: length } = variable;
  const [count, setCount] = useState(PAGE);
  const load = async () => {
    const hasChanged = run.changeFinder();
    const { variables } = await run.job.request<{ variables: Variable[] }>('variables', {
      variablesReference: parent,
      count: length && count,
    });

    return variables.map((one) => ({
      ...one,
      changed: hasChanged(`${path}/${one.name}`, one.value),
    }));
  };
  const { value, error } = useLoading(load, path, `${parent} ${count}`);

  if (value === undefined) return <Hint>{error ?? '…'}</Hint>;
  if (value.length === 0) return <Hint>{t('None')}</Hint>;
  return (
    <>
      {value.map((one, index) =>
        one.presentationHint ? (
          <Rest key="rest" run={run} path={path} variable={one} before={before + index} />
        ) : (
          <Node
            key={`${index} ${one.name}`}
            run={run}
            path={`${path}/${one.name}`}
            variable={one}
            parent={parent}
            expression={
              variable.type === undefined && /^\w+$/.test(one.name) ? one.name : undefined
            }
          />
        ),
      )}
      {length !== undefined && length > count && (
        <button class="plain more" onClick={() => setCount(count * 2)}>
          {t('Show more of {length}', { length })}
        </button>
      )}
    </>
  );
}

function titleOf(name: string): string {
  const known = [
    'Locals',
    'Registers',
    'Thread variables',
    "Every thread's variables",
    'Shared memory',
    'Local memory',
    'Global and constant memory',
    'Work-item',
  ] as const;
  const title = known.find((one) => one === name);

  return title === undefined ? name : t(title);
}

function Scopes({ run, frameId }: { run: Run; frameId: number }) {
  const { value, error } = useLoading(
    () => run.job.request<{ scopes: Scope[] }>('scopes', { frameId }),
    '',
    `${frameId} ${run.edition.value}`,
  );

  if (value === undefined) return <Hint>{error ?? '…'}</Hint>;
  return (
    <ul class="tree scopes">
      {value.scopes.map(({ name, variablesReference, expensive }) => (
        <Node
          key={name}
          run={run}
          path={name}
          variable={{ name: titleOf(name), value: '', variablesReference }}
          openAtFirst={!expensive}
        />
      ))}
    </ul>
  );
}

export function Variables({ run }: { run: Run }) {
  const frameId = run.frame.value?.id;

  return (
    <Section title={t('Variables')}>
      {frameId === undefined ? (
        <Hint>{t('They show when the program is stopped.')}</Hint>
      ) : (
        <Scopes run={run} frameId={frameId} />
      )}
    </Section>
  );
}

function Watch({ run, name }: { run: Run; name: string }) {
  const frameId = run.frame.value?.id;
  const blank = { name, value: '', variablesReference: 0 };
  const evaluate = async (): Promise<Variable> => {
    const hasChanged = run.changeFinder();

    if (frameId === undefined) return blank;
    return run.job
      .request<Variable & { result: string }>('evaluate', {
        expression: name,
        frameId,
        context: 'watch',
      })
      .then(
        (answer) => ({
          ...answer,
          name,
          value: answer.result,
          changed: hasChanged(`watch ${name}`, answer.result),
        }),
        (error: unknown) => ({ ...blank, value: `<${messageOf(error)}>` }),
      );
  };
  const { value = blank } = useLoading(evaluate, name, `${frameId ?? ''} ${run.edition.value}`);

  return (
    <Node run={run} path={`watch ${name}`} variable={value} expression={name}>
      <Tool
        label={t('Remove {name}', { name })}
        path={CROSS}
        onClick={() => (watches().value = watches().value.filter((one) => one !== name))}
      />
    </Node>
  );
}

export function Watches({ run }: { run: Run }) {
  const add = (text: string) =>
    (watches().value = [...new Set([...watches().value, text])].filter(Boolean));

  return (
    <Section title={t('Watch')}>
      <ul class="tree">
        {watches().value.map((name) => (
          <Watch key={name} run={run} name={name} />
        ))}
      </ul>
      <Line label={t('Add an expression')} onEnter={add} />
    </Section>
  );
}
