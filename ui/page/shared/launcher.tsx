import './run.css';

import type { ComponentChildren } from 'preact';
import { useAction } from './hooks';
import { Icon } from './icon';
import { type Job, startJob } from './jobs';
import type { SettingsForm } from './settings-form';
import { saveDrafts } from './source-file';
import { Alert, Card, CommandLine, Form } from './widgets';
import { t } from './words';

/** A form's fields, and below them the command that they make and the button that runs it. */
export function Launcher(props: {
  form: SettingsForm;
  words: string[];
  verb: string;
  /** The last one that it started. */
  job?: Job;
  /** In place of saving the whole form: saves what it should, and gives the words to run, if any. */
  prepare?: () => Promise<string[] | undefined>;
  children: ComponentChildren;
}) {
  const { form, words } = props;
  const action = useAction();
  const blocked = action.busy || props.job?.active;
  const start = async () => {
    await saveDrafts();

    const chosen = await (props.prepare?.() ?? form.save().then(() => words));

    if (chosen) await startJob(...chosen);
  };
  const submit = () => {
    if (!blocked) action.run(start);
  };
  const save = (
    <button
      type="button"
      class="plain"
      disabled={!form.hasChanged()}
      onClick={() => action.run(() => form.save())}
    >
      {t('Save')}
    </button>
  );

  // A disabled button would lose the keyboard's focus.
  return (
    <Form onSubmit={submit}>
      <Card title="tunan.ini" tools={save}>
        {props.children}
        <div class="launch stack padded">
          <Alert text={action.error} />
          <CommandLine words={words} />
          <button class="primary" aria-disabled={blocked}>
            <Icon name={blocked ? 'busy' : 'play'} />
            {props.verb}
          </button>
        </div>
      </Card>
    </Form>
  );
}
