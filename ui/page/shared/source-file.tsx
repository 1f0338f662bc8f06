import { signal } from '@preact/signals';
import { useState } from 'preact/hooks';
import { get, post } from './api';
import { followLine } from './edits';
import { useAction, useLoading } from './hooks';
import { Icon } from './icon';
import { shortPath } from './project';
import { joinWords } from './shell-words';
import { type Memory, Source, type Spot } from './source';
import { Alert, Card, Loaded } from './widgets';
import { t } from './words';

export interface SourceText {
  path: string;
  text: string;
  digest: string;
  writable: boolean;
  /** What `text` was read as; null if neither fitted. */
  encoding: 'UTF-8' | 'GB18030' | null;
}

/** Says why a source may look wrong, and can't be edited. */
export function EncodingNote({ source: { path, encoding } }: { source: SourceText }) {
  const file = joinWords([shortPath(path)]);

  if (encoding === 'UTF-8') return null;
  return (
    <Alert
      kind="note"
      text={
        encoding === null
          ? t(
              'This file is not UTF-8, so some of its characters show as �.\nTo edit it here, convert it with iconv.',
            )
          : t(
              'This file is not UTF-8, and is shown as GBK.\nTo edit it here, convert it: iconv -f GB18030 -t UTF-8 {file}',
              { file },
            )
      }
    />
  );
}

/** Edits not yet saved, by path, each with the digest of the text that it began from. */
const drafts = new Map<string, SourceText>();
const edited = signal<readonly string[]>([]);

/** Of each file as the page last read or wrote it. */
const digests = new Map<string, string>();

function setDraft(path: string, draft?: SourceText): void {
  if (draft) drafts.set(path, draft);
  else drafts.delete(path);
  if (drafts.size !== edited.value.length) edited.value = [...drafts.keys()];
}

/** So that a build compiles what is on the screen. */
export async function saveDrafts(): Promise<void> {
  for (const [path, draft] of drafts) await saveDraft(path, draft);
}

async function saveDraft(path: string, draft: SourceText): Promise<void> {
  const saved = await post<SourceText>('source', draft);
  const latest = drafts.get(path) ?? draft;

  digests.set(path, saved.digest);
  setDraft(path, latest === draft ? undefined : { ...latest, digest: saved.digest });
}

/** With no debug information, a linker names a source without its folder. */
async function complete(path: string): Promise<string> {
  if (path.startsWith('/')) return path;

  const matches = (await get<string[]>('files')).filter((file) => `/${file}`.endsWith(`/${path}`));

  if (matches.length > 1)
    throw new Error(
      t('Several files are named {name}: {files}\nBuild with -g, and the linker says which.', {
        name: path,
        files: matches.join(', '),
      }),
    );
  return matches[0] ?? path;
}

async function load(path: string): Promise<SourceText> {
  const read =
    drafts.get(path) ?? (await get<SourceText>('source', { path: await complete(path) }));
  const file = drafts.get(read.path) ?? read;

  digests.set(file.path, file.digest);
  return file;
}

addEventListener('beforeunload', (event) => {
  if (drafts.size > 0) event.preventDefault();
});

/** `file:line`, with the line where edits have moved it. Line 0 is none. */
export function placeName(path: string, line: number, memory?: Memory): string {
  const made = memory?.edits.value;

  return line > 0 ? `${shortPath(path)}:${made ? followLine(made, line) : line}` : shortPath(path);
}

/** A file at one of its lines, to be mended in place. */
export function SourceFile(props: {
  path: string;
  spot: Spot;
  memory: Memory;
  onClose: () => void;
}) {
  const { spot, memory } = props;
  const [discards, setDiscards] = useState(0);
  const file = useLoading(() => load(props.path), `${discards}:${props.path}`);
  const path = file.value?.path ?? props.path;
  const saving = useAction();
  const changed = edited.value.includes(path);
  const save = () => {
    const draft = drafts.get(path);

    if (draft) saving.run(() => saveDraft(path, draft));
  };
  const discard = () => {
    setDraft(path);
    setDiscards(discards + 1);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== 's' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save();
  };
  const tools = (
    <>
      {file.value?.writable === false && <span class="badge">{t('Read-only')}</span>}
      {changed && <button onClick={discard}>{t('Discard')}</button>}
      {file.value?.writable && (
        <button class={changed ? 'primary' : ''} disabled={!changed} title="Ctrl+S" onClick={save}>
          {t('Save the file')}
        </button>
      )}
      <button
        class="plain"
        aria-label={t('Close the file')}
        disabled={changed}
        onClick={props.onClose}
      >
        <Icon name="close" />
      </button>
    </>
  );

  return (
    <div class="source-file" onKeyDown={onKeyDown}>
      <Card title={placeName(path, spot.line, memory)} tools={tools} class="grow">
        {changed && <Alert text={saving.error} />}
        <Loaded from={file}>
          {(source) => {
            const edit = (text: string) =>
              setDraft(path, { ...source, text, digest: digests.get(path) ?? '' });

            return (
              <>
                <EncodingNote source={source} />
                <Source
                  path={path}
                  text={source.text}
                  spot={spot}
                  memory={memory}
                  onEdit={source.writable ? edit : undefined}
                />
              </>
            );
          }}
        </Loaded>
      </Card>
    </div>
  );
}
