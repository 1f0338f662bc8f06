import { useSignal } from '@preact/signals';
import { useEffect, useState } from 'preact/hooks';
import { messageOf } from './api';

export interface Loading<T> {
  /** While it is loaded again, the last one. */
  value?: T;
  error?: string;
  retry: () => void;
}

/** Loads again when `subject` changes, and when `edition` does, which keeps the old value in view. */
export function useLoading<T>(load: () => Promise<T>, subject = '', edition = ''): Loading<T> {
  const [outcome, setOutcome] = useState<{ subject?: string; value?: T; error?: string }>({});
  const [tries, setTries] = useState(0);

  useEffect(() => {
    let wanted = true;

    load().then(
      (value) => {
        if (wanted) setOutcome({ subject, value });
      },
      (error: unknown) => {
        if (wanted) setOutcome({ subject, error: messageOf(error) });
      },
    );
    return () => (wanted = false);
  }, [subject, edition, tries]);

  const retry = () => {
    setOutcome({});
    setTries(tries + 1);
  };
  return outcome.subject === subject ? { ...outcome, retry } : { retry };
}

/** Something that a button does, which may take a moment and may fail. One runs at a time. */
export function useAction() {
  const state = useSignal<{ busy: boolean; error?: string }>({ busy: false });
  const run = (action: () => Promise<unknown>) => {
    if (state.peek().busy) return;
    state.value = { busy: true };
    action().then(
      () => (state.value = { busy: false }),
      (error: unknown) => (state.value = { busy: false, error: messageOf(error) }),
    );
  };

  return { ...state.value, run };
}
