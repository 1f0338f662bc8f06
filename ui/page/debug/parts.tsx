import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { Icon } from '../shared/icon';
import { Form } from '../shared/widgets';

export function Section(props: { title: string; children: ComponentChildren }) {
  return (
    <details class="section" open aria-label={props.title}>
      <summary>{props.title}</summary>
      {props.children}
    </details>
  );
}

export function Hint({ children }: { children: ComponentChildren }) {
  return <p class="hint">{children}</p>;
}

export function Tool(props: {
  label: string;
  path: string;
  disabled?: boolean;
  /** A double click counts as one. */
  once?: boolean;
  onClick: () => void;
}) {
  const { label, path, once, ...rest } = props;

  return (
    <button
      type="button"
      class="plain tool"
      aria-label={label}
      title={label}
      data-once={once ? '' : undefined}
      {...rest}
    >
      <Icon path={path} />
    </button>
  );
}

export const CROSS = 'M4 4l8 8m0-8l-8 8';
export const CHART = 'M2.5 2v11.5H14M5 10.5l3-4.5 2.5 2.5 3-5';
export const PENCIL = 'M3 13l.5-3L11 2.5 13.5 5 6 12.5z';

interface LineProps {
  label: string;
  placeholder?: string;
  /** What it holds until it is typed in, and again after Enter. */
  value?: string;
  onEnter: (text: string) => void;
  /** With it, the line takes the keyboard at once, and this follows Enter, Escape or leaving. */
  onClose?: () => void;
}

/** A line of input that acts on Enter. */
export function Line({ label, placeholder, value = '', onEnter, onClose }: LineProps) {
  const [typed, setTyped] = useState<string>();
  const enter = () => {
    onEnter((typed ?? value).trim());
    setTyped(undefined);
    onClose?.();
  };

  return (
    <Form class="line grow" onSubmit={enter}>
      <input
        aria-label={label}
        placeholder={placeholder ?? label}
        value={typed ?? value}
        spellcheck={false}
        autocomplete="off"
        ref={onClose && takeKeyboard}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        onBlur={onClose}
        onKeyDown={({ key }) => {
          if (key === 'Escape') onClose?.();
        }}
      />
    </Form>
  );
}

function takeKeyboard(input: HTMLInputElement | null): void {
  queueMicrotask(() => input?.select());
}

export function Check(props: {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}) {
  return (
    <label class="row">
      <input
        type="checkbox"
        checked={props.checked}
        onChange={({ currentTarget }) => props.onChange(currentTarget.checked)}
      />
      {props.label}
    </label>
  );
}
