// A command's events, as docs/architecture.md lists them, folded into what the views show.
import { plain } from './ansi';
import { caretColumn } from './columns';
import type { Job } from './jobs';
import type { LogLine, Place } from './log';
import { t } from './words';

export interface Step {
  step: number;
  name: string;
  text: string;
  ok?: boolean;
  seconds?: number;
  done?: number;
  total?: number;
  unit?: 'items' | 'bytes';
}

export type CommandEvent = { time: number; text: string } & (
  | ({ event: 'step-began' | 'step-ended' | 'progress' } & Step)
  | ({ event: 'diagnostic' } & Place)
  | { event: 'output' | 'note' | 'warning' | 'error' | 'truncated' }
  | { event: 'result'; result: unknown }
);

export class Transcript {
  readonly lines: LogLine[] = [];
  steps: readonly Step[] = [];
  /** Errors and warnings at a place in a source. */
  readonly problems: Place[] = [];
  readonly errors: string[] = [];
  /** For programs, and for people. */
  result?: unknown;
  summary = '';
  count = 0;

  add(event: CommandEvent): void {
    this.count++;
    switch (event.event) {
      case 'step-began':
        this.steps = [...this.steps, event];
        this.#print(`==> ${event.text}`, 'step');
        break;
      case 'step-ended':
      case 'progress':
        this.steps = this.steps.map((old) =>
          old.step === event.step ? { ...old, ...event } : old,
        );
        break;
      case 'diagnostic':
        // It follows the line that it was found in.
        Object.assign(this.lines.at(-1) ?? {}, { place: event });
        if (event.severity !== 'note') this.problems.push(event);
        break;
      case 'result':
        this.result = event.result;
        this.summary = (event.text as string | null)?.trim() ?? '';
        break;
      case 'truncated':
        this.#print(t('The page shows no more output. `tunan history` has all of it.'), 'warning');
        break;
      case 'error':
        this.errors.push(event.text);
        this.#print(event.text.split('\n')[0] ?? '', 'error');
        break;
      default:
        this.#print(event.text, event.event === 'output' ? undefined : event.event);
        this.#learnUnit(event.text);
    }
  }

  /**
   * GCC counts columns as a terminal does since version 11, and other compilers count bytes. The
   * caret below the quoted line tells which this is.
   */
  #learnUnit(line: string): void {
    const place = this.lines.at(-3)?.place;

    if (place && caretColumn(plain(line)) === place.column) place.unit = 'display';
  }

  /** Of a line that was redrawn after a carriage return, the last state stays. */
  #print(text: string, kind: LogLine['kind']): void {
    for (const line of text.split('\n'))
      this.lines.push({ text: line.split('\r').findLast(Boolean) ?? '', kind });
  }
}

const transcripts = new WeakMap<Job, Transcript>();

/**
 * Up to date with the job's records, and like them renders its reader again. Each call gives a new
 * object, since a component whose properties are the same is not rendered.
 */
export function transcriptOf(job: Job): Transcript {
  const transcript = transcripts.get(job) ?? new Transcript();
  const { records } = job;

  transcripts.set(job, transcript);
  while (transcript.count < records.length)
    transcript.add(records[transcript.count] as CommandEvent);
  return Object.assign(new Transcript(), transcript);
}
