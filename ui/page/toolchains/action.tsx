import { signal } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { messageOf } from '../shared/api';
import { runningJob, startJob } from '../shared/jobs';
import { CommandLine, Dialog } from '../shared/widgets';

export const TOOLCHAIN_COMMANDS = ['install', 'verify', 'use', 'remove', 'host'];

/** The command of the button that the pointer or the keyboard was last on. */
export const preview = signal<string[] | undefined>(undefined);

/** Why the last command could not be started. */
export const refusal = signal<string | undefined>(undefined);

export function run(words: string[]): void {
  refusal.value = undefined;
  if (runningJob(words) === undefined)
    startJob(...words).catch((error: unknown) => (refusal.value = messageOf(error)));
}

/** A button that runs `tunan WORDS`. With a `warning`, it asks first. */
export function Action(props: {
  words: string[];
  text: string;
  warning?: string;
  class?: string;
  children?: ComponentChildren;
}) {
  const { words, text, warning } = props;
  const [asking, setAsking] = useState(false);
  const running = runningJob(words) !== undefined;
  const show = () => (preview.value = words);
  const act = () => {
    if (warning !== undefined) setAsking(true);
    else run(words);
  };

  return (
    <>
      <button
        class={props.class ?? 'plain'}
        data-once
        aria-disabled={running}
        onPointerEnter={show}
        onFocus={show}
        onClick={act}
      >
        {props.children}
        {text}
      </button>
      {asking && (
        <Dialog
          title={warning ?? ''}
          confirm={text}
          dangerous
          onConfirm={() => run(words)}
          onClose={() => setAsking(false)}
        >
          <CommandLine words={words} />
        </Dialog>
      )}
    </>
  );
}
