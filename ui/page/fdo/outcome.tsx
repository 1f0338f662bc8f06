import type { ComponentChildren } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Output } from '../shared/output';
import { Steps } from '../shared/steps';
import type { Transcript } from '../shared/transcript';
import { Alert, Busy, Card, Tabs } from '../shared/widgets';
import { Report } from './report';
import { isFdoResult } from './result';
import { t } from './words';

type Tab = 'result' | 'stages' | 'log';

function Stages({ transcript, live }: { transcript: Transcript; live: boolean }) {
  const list = useRef<HTMLDivElement>(null);
  const note = transcript.lines.findLast(({ kind }) => kind === 'note');

  useEffect(() => list.current?.scrollTo(0, list.current.scrollHeight), [transcript.steps.length]);
  return (
    <Card title={t('Stages')} class="grow stages">
      {transcript.errors.map((text) => (
        <Alert key={text} text={text} />
      ))}
      {live && transcript.steps.length === 0 && <Busy />}
      <div class="fields padded" ref={list}>
        <Steps steps={transcript.steps} live={live} />
      </div>
      {live && note && <small class="launch padded">{note.text}</small>}
    </Card>
  );
}

export interface OutcomeProps {
  transcript: Transcript;
  live: boolean;
  children?: ComponentChildren;
}

/** A run's stages as it goes, and then its report. */
export function Staged(props: OutcomeProps & { label: string; report: ComponentChildren }) {
  const { transcript, live, report } = props;
  const [chosen, setChosen] = useState<Tab>();
  const tab = chosen ?? (report ? 'result' : 'stages');
  const tabs: [Tab, string][] = [
    ['result', t('Result')],
    ['stages', t('Stages')],
    ['log', t('Log')],
  ];

  useEffect(() => setChosen(undefined), [transcript.result]);
  return (
    <div class="stack outcome">
      <div class="row">
        <Tabs
          label={props.label}
          tabs={tabs.slice(report ? 0 : 1)}
          chosen={tab}
          onChoose={setChosen}
        />
        {props.children}
      </div>
      {tab === 'result' && report}
      {tab === 'stages' && <Stages transcript={transcript} live={live} />}
      {tab === 'log' && <Output transcript={transcript} title={t('Log')} />}
    </div>
  );
}

export function Outcome({ run, ...props }: OutcomeProps & { run?: number }) {
  const { result } = props.transcript;
  const report = isFdoResult(result) && <Report result={result} run={run ?? result.run ?? 0} />;

  return <Staged {...props} label={t('FDO run')} report={report} />;
}
