import { Hint, Section } from './parts';
import type { Run } from './run';
import { t } from './words';

export function Stack({ run }: { run: Run }) {
  const threads = run.threads.value;

  return (
    <Section title={t('Call stack')}>
      {threads.length > 1 && (
        <select
          aria-label={t('Thread')}
          value={run.thread.value}
          onInput={({ currentTarget }) => run.attempt(run.showThread(Number(currentTarget.value)))}
        >
          {threads.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </select>
      )}
      {run.frames.value.length === 0 && (
        <Hint>{t('Pause the program, or wait for a breakpoint.')}</Hint>
      )}
      <ol class="frames">
        {run.frames.value.map((frame) => (
          <li key={frame.id}>
            <button
              class={`text item ${frame.presentationHint}`}
              aria-current={frame.id === run.frame.value?.id}
              title={frame.name}
              onClick={() => (run.frame.value = { ...frame })}
            >
              <span class="grow clip">{frame.name}</span>
              {frame.source && <small>{`${frame.source.name}:${frame.line}`}</small>}
            </button>
          </li>
        ))}
        {run.deeper.value && (
          <li>
            <button class="plain more" onClick={() => run.attempt(run.showDeeper())}>
              {t('Show frames beyond these {count}', { count: run.frames.value.length })}
            </button>
          </li>
        )}
      </ol>
    </Section>
  );
}
