// A value of tunan.ini is one line. These fields take several, and give one that means the same.
import { useState } from 'preact/hooks';
import { packScript, unpackScript } from './shell-words';
import { Field, type FieldProps } from './widgets';

function LinesField(props: FieldProps & { pack: (text: string) => string; unpacked: string }) {
  const { pack, unpacked, ...field } = props;
  const [typed, setTyped] = useState('');
  const change = (text: string) => {
    setTyped(text);
    field.onChange(pack(text));
  };

  return (
    <Field
      rows={1}
      {...field}
      value={pack(typed) === field.value ? typed : unpacked}
      onChange={change}
    />
  );
}

/** For a shell's commands. */
export function ScriptField(props: FieldProps) {
  return <LinesField {...props} pack={packScript} unpacked={unpackScript(props.value)} />;
}

/** For a list, such as of flags, in which a line break is as good as a space. */
export function WordsField(props: FieldProps) {
  const pack = (text: string) => text.trim().replace(/\s*\\?\r?\n\s*/g, ' ');

  return <LinesField {...props} pack={pack} unpacked={props.value} />;
}
