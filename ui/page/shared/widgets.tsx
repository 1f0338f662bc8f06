import type { ComponentChildren, TargetedKeyboardEvent } from 'preact';
import { useEffect, useId, useRef, useState } from 'preact/hooks';
import type { Loading } from './hooks';
import { Icon, type IconName } from './icon';
import type { Status } from './jobs';
import { joinWords } from './shell-words';
import { t } from './words';

interface Parent {
  children?: ComponentChildren;
}

/** A view's title, and at its right the children. */
export function Heading({ title, about, children }: Parent & { title: string; about?: string }) {
  return (
    <header class="heading">
      <h1>{title}</h1>
      <p class="grow">{about}</p>
      {children}
    </header>
  );
}

export function Card(props: Parent & { title: string; tools?: ComponentChildren; class?: string }) {
  return (
    <section class={`card ${props.class ?? ''}`} aria-label={props.title}>
      <header>
        <h2 class="grow">{props.title}</h2>
        {props.tools}
      </header>
      {props.children}
    </section>
  );
}

/** There is nothing yet; the children say what to do. */
export function Empty({ icon, title, children }: Parent & { icon: IconName; title: string }) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h3>{title}</h3>
      <div>{children}</div>
    </div>
  );
}

export function Busy({ children }: Parent) {
  return (
    <div class="empty" role="status">
      <Icon name="busy" />
      <div>{children ?? t('Loading…')}</div>
    </div>
  );
}

/** A message of tunan's form: the cause on its first line, then the way out. None shows nothing. */
export function Alert(
  props: Parent & { text?: string | null; kind?: 'error' | 'warning' | 'note' },
) {
  const { text, kind = 'error' } = props;
  const [cause, ...rest] = text?.split('\n') ?? [];

  return cause === undefined ? null : (
    <div class={`alert ${kind}`} role={kind === 'error' ? 'alert' : 'status'}>
      <Icon name={kind} />
      <div class="grow">
        <strong>{cause}</strong>
        {rest.length > 0 && <p>{rest.join('\n')}</p>}
      </div>
      {props.children}
    </div>
  );
}

/** The busy and error states of something that is loaded, and then the thing. */
export function Loaded<T>(props: { from: Loading<T>; children: (value: T) => ComponentChildren }) {
  const { value, error, retry } = props.from;

  if (error !== undefined)
    return (
      <Alert text={error}>
        <button onClick={retry}>{t('Try again')}</button>
      </Alert>
    );
  return value === undefined ? <Busy /> : <>{props.children(value)}</>;
}

export function StatusBadge({ status }: { status: Status }) {
  const [icon, text] = (
    {
      running: ['busy', t('Running')],
      stopping: ['busy', t('Stopping')],
      done: ['check', t('Done')],
      failed: ['close', t('Failed')],
      interrupted: ['stop', t('Interrupted')],
    } as const
  )[status];

  return (
    <span class={`badge ${status}`}>
      <Icon name={icon} />
      {text}
    </span>
  );
}

/** `tunan WORDS`, as it would be typed. A line breaks between words, and not at their hyphens. */
export function Command({ words }: { words: readonly string[] }) {
  const shown = ['tunan', ...words].map((word) => joinWords([word]));

  return (
    <code class="command grow">
      {shown.flatMap((word, index) => [
        index > 0 && ' ',
        word.startsWith('-') ? <span>{word}</span> : word,
      ])}
    </code>
  );
}

/** The same in a box, with a button that copies it. */
export function CommandLine({ words }: { words: readonly string[] }) {
  const line = joinWords(['tunan', ...words]);
  const [copied, setCopied] = useState('');

  return (
    <div class="command-line">
      <Command words={words} />
      <button
        type="button"
        class="plain"
        aria-label={t('Copy the command')}
        title={t('Copy the command')}
        onClick={() => void navigator.clipboard.writeText(line).then(() => setCopied(line))}
      >
        <Icon name={copied === line ? 'check' : 'copy'} />
      </button>
    </div>
  );
}

export interface FieldProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
  hint?: string;
  placeholder?: string;
  /** It is one of these `[value, text]`, or whatever it is already. */
  choices?: readonly (readonly [string, string])[];
  suggestions?: readonly string[];
  /** With it, the field takes several lines, and is at least this high. */
  rows?: number;
  required?: boolean;
  /** A regular expression for the whole value. */
  pattern?: string;
}

const MOST_ROWS = 8;

/** A text area that looks like a field of one line acts like one. Shift+Enter begins a line. */
function submitOnEnter(event: TargetedKeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

function Control({ id, ...props }: FieldProps & { id: string }) {
  const { value, choices, placeholder, required } = props;
  const shared = {
    id,
    value,
    required,
    'aria-describedby': props.hint && `${id}-hint`,
    onInput: (event: { currentTarget: { value: string } }) =>
      props.onChange(event.currentTarget.value),
  };
  const typed = { ...shared, placeholder, spellcheck: false, autocomplete: 'off' };

  if (choices !== undefined)
    return (
      <select {...shared}>
        {choices.map(([choice, text]) => (
          <option key={choice} value={choice}>
            {text}
          </option>
        ))}
        {!choices.some(([choice]) => choice === value) && <option>{value}</option>}
      </select>
    );
  if (props.rows !== undefined)
    return (
      <textarea
        {...typed}
        rows={Math.min(Math.max(props.rows, value.split('\n').length), MOST_ROWS)}
        onKeyDown={props.rows === 1 ? submitOnEnter : undefined}
      />
    );
  return <input {...typed} pattern={props.pattern} list={props.suggestions && `${id}-list`} />;
}

export function Field(props: FieldProps) {
  const id = useId();

  return (
    <div class="field">
      <label for={id}>{props.label}</label>
      <Control {...props} id={id} />
      {props.suggestions && (
        <datalist id={`${id}-list`}>
          {props.suggestions.map((text) => (
            <option key={text} value={text} />
          ))}
        </datalist>
      )}
      {props.hint && <small id={`${id}-hint`}>{props.hint}</small>}
    </div>
  );
}

export function Form(props: Parent & { onSubmit: () => void; class?: string }) {
  const submit = (event: Event) => {
    event.preventDefault();
    props.onSubmit();
  };

  return (
    <form class={props.class} onSubmit={submit}>
      {props.children}
    </form>
  );
}

/** The arrow keys move among them. */
export function Tabs<Name extends string>(props: {
  label: string;
  tabs: readonly (readonly [Name, ComponentChildren])[];
  chosen: Name;
  onChoose: (name: Name) => void;
}) {
  const { tabs, chosen, onChoose } = props;
  const move = (event: TargetedKeyboardEvent<HTMLElement>) => {
    const step = { ArrowLeft: tabs.length - 1, ArrowRight: 1 }[event.key];
    const next = (tabs.findIndex(([name]) => name === chosen) + (step ?? 0)) % tabs.length;

    if (step === undefined || tabs[next] === undefined) return;
    onChoose(tabs[next][0]);
    event.currentTarget.querySelectorAll('button')[next]?.focus();
  };

  return (
    <div class="tabs" role="tablist" aria-label={props.label} onKeyDown={move}>
      {tabs.map(([name, text]) => (
        <button
          key={name}
          type="button"
          role="tab"
          aria-selected={name === chosen}
          tabIndex={name === chosen ? 0 : -1}
          onClick={() => onChoose(name)}
        >
          {text}
        </button>
      ))}
    </div>
  );
}

/** It is open for as long as it is rendered. The children go above its buttons. */
export function Dialog(
  props: Parent & {
    title: string;
    confirm: string;
    dangerous?: boolean;
    /** A second answer, besides cancelling. */
    other?: { text: string; onChoose: () => void };
    onConfirm: () => void;
    onClose: () => void;
  },
) {
  const dialog = useRef<HTMLDialogElement>(null);
  const closing = (answer: () => void) => () => {
    answer();
    dialog.current?.close();
  };

  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={props.title} onClose={props.onClose}>
      <Form class="stack" onSubmit={closing(props.onConfirm)}>
        <h2>{props.title}</h2>
        {props.children}
        <div class="row end">
          <button type="button" onClick={() => dialog.current?.close()}>
            {t('Cancel')}
          </button>
          {props.other && (
            <button type="button" onClick={closing(props.other.onChoose)}>
              {props.other.text}
            </button>
          )}
          <button class={props.dangerous ? 'danger' : 'primary'}>{props.confirm}</button>
        </div>
      </Form>
    </dialog>
  );
}
