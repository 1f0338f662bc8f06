import './run.css';

import { signal } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { Icon } from './icon';
import { Log, type Place } from './log';
import type { Memory, Spot } from './source';
import { placeName, SourceFile } from './source-file';
import type { Transcript } from './transcript';
import { Alert, Card } from './widgets';
import { t } from './words';

const MOST_PROBLEMS_LISTED = 200;

function Problems(props: {
  all: readonly Place[];
  memoryOf: (path: string) => Memory;
  onOpen: (place: Place) => void;
}) {
  const { all, memoryOf, onOpen } = props;
  const errorsFirst = ['error', 'warning'].flatMap((kind) =>
    all.filter(({ severity }) => severity === kind),
  );
  const hidden = all.length - MOST_PROBLEMS_LISTED;

  return (
    <ul class="problems" aria-label={t('Problems')}>
      {errorsFirst.slice(0, MOST_PROBLEMS_LISTED).map((place, index) => (
        <li key={index}>
          <button title={place.text} onClick={() => onOpen(place)}>
            <Icon name={place.severity} />
            <span class="grow clip">{place.text}</span>
            <code>{placeName(place.file, place.line, memoryOf(place.file))}</code>
          </button>
        </li>
      ))}
      {hidden > 0 && (
        <li class="padded muted">{t('The log has {count} more.', { count: hidden })}</li>
      )}
    </ul>
  );
}

/** A command's problems and log, and below them the source of the one that was clicked. */
export function Output(props: {
  transcript: Transcript;
  title: string;
  tools?: ComponentChildren;
  children?: ComponentChildren;
}) {
  const { transcript } = props;
  const [opened, setOpened] = useState<{
    of: object;
    path: string;
    spot: Spot;
    turn: number;
  }>();
  // A log's places are in the sources as they were compiled.
  const memories = useMemo(() => new Map<string, Memory>(), [transcript.lines]);
  const memoryOf = (path: string) => {
    const memory = memories.get(path) ?? { edits: signal(undefined) };

    memories.set(path, memory);
    return memory;
  };
  const open = ({ file, line, column, unit, severity }: Place) =>
    setOpened({
      of: transcript.lines,
      path: file,
      spot: { line, column, unit, mark: severity, focus: true },
      turn: (opened?.turn ?? 0) + 1,
    });
  // The compiler's own errors say more than that the build failed.
  const explained = transcript.problems.some(({ severity }) => severity === 'error');

  return (
    <div class="stack output">
      <Card title={props.title} tools={props.tools} class="grow">
        {props.children}
        {!explained && transcript.errors.map((text) => <Alert key={text} text={text} />)}
        {transcript.problems.length > 0 && (
          <Problems all={transcript.problems} memoryOf={memoryOf} onOpen={open} />
        )}
        <Log label={t('Log')} lines={transcript.lines} onOpen={open} />
      </Card>
      {opened?.of === transcript.lines && (
        <SourceFile
          key={opened.turn}
          path={opened.path}
          spot={opened.spot}
          memory={memoryOf(opened.path)}
          onClose={() => setOpened(undefined)}
        />
      )}
    </div>
  );
}
