// Keeps the marks and a run's breakpoints in step. Each change is kept in the job's records with
// all the marks, so every page that has the run open ends up with the same ones.
import { signal } from '@preact/signals';
import type { Job } from '../shared/jobs';
import { preference } from '../shared/preference';
import { type Mark, marks } from './marks';
import type { Message } from './protocol';

/** The tabs of one browser share their marks already, and sooner. */
const browser = preference('browser', '');

/** One request replaces those of a file, or under '' all that are not lines. */
const groupOf = ({ place, line }: Mark) => (line === undefined ? '' : place);

export class Marking {
  /** Why the debugger has refused a breakpoint, for as long as that one is as it was. */
  readonly refusal = signal<string | undefined>(undefined);
  /** It resolves once all changes so far have been made. */
  settled: Promise<unknown> = Promise.resolve();
  readonly #groups = new Map<number | undefined, string>();
  readonly #refusals = new Map<string | undefined, string | undefined>();
  #latest?: { marks: Mark[]; browser: string };

  constructor(readonly job: Job) {}

  /** Takes a record of a request that sets breakpoints, or of its response. */
  take({ type, seq, request_seq, arguments: sent, body }: Message): void {
    if (type === 'request') {
      this.#groups.set(seq, sent?.source?.path ?? '');
      this.#latest = sent?.shared;
      return;
    }
    this.#refusals.set(
      this.#groups.get(request_seq),
      body?.breakpoints?.find(({ id }) => id === undefined)?.message,
    );
    this.refusal.value = [...this.#refusals.values()].find(Boolean);
  }

  /** Takes on the marks of another browser that has changed them last. */
  adopt(): void {
    if (this.#latest && this.#latest.browser !== browser.peek()) marks().value = this.#latest.marks;
    this.#latest = undefined;
  }

  /** With no marks at all it still sends, since that is for other pages to know too. */
  sendAll(): Promise<void> {
    return this.send([...marks().peek(), { place: '' }]);
  }

  /** Sends all the marks of the groups that CHANGED are in, ahead of any later change. */
  send(changed: Mark[]): Promise<void> {
    const sent = this.settled.then(async () => {
      for (const path of new Set(changed.map(groupOf))) await this.#replace(path);
    });

    this.settled = sent.catch(() => undefined);
    return sent;
  }

  #replace(path: string): Promise<unknown> {
    const all = marks().peek();
    const group = all.filter((mark) => !mark.disabled && groupOf(mark) === path);

    browser.value ||= Math.random().toString(36).slice(2);
    return this.job.request(
      path ? 'setBreakpoints' : 'setFunctionBreakpoints',
      {
        source: { path },
        breakpoints: group.map(({ place, line, condition }) => ({ name: place, line, condition })),
        shared: { marks: all, browser: browser.peek() },
      },
      { keep: true },
    );
  }
}
