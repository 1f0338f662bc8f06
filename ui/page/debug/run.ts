// One `tunan dap`. The adapter holds the truth, and is asked again whenever it sends an event, so
// a page that has just been loaded gets to where the last one was in the same way.
import { batch, effect, signal, untracked } from '@preact/signals';
import { messageOf } from '../shared/api';
import { type Job, jobsOf, startJob } from '../shared/jobs';
import type { LogLine } from '../shared/log';
import type { Step } from '../shared/transcript';
import { Marking } from './marking';
import { type Mark, marks } from './marks';
import type { DeviceBuffer, Frame, Message, State, Thread } from './protocol';
import { isStopped, ranksOf } from './protocol';
import type { Opening } from './setup';

const LAST_ELEMENTS_KEPT = 1000;
const FRAMES_AT_FIRST = 256;
const STOP_MILLISECONDS = 10_000;

function keyOfStop({ stop }: State): string {
  return stop === null ? '' : `${stop.rank} ${stop.count}`;
}

export class Run {
  readonly state = signal<State | undefined>(undefined);
  readonly rank = signal(0);
  readonly threads = signal<Thread[]>([]);
  readonly thread = signal<number | undefined>(undefined);
  readonly frames = signal<Frame[]>([]);
  /** Whether the stack goes on beyond `frames`. */
  readonly deeper = signal(false);
  readonly frame = signal<Frame | undefined>(undefined);
  /** It grows whenever values may have changed. */
  readonly edition = signal(0);
  readonly steps = signal<Step[]>([]);
  readonly error = signal<string | undefined>(undefined);
  readonly warning = signal<string | undefined>(undefined);
  readonly exitCode = signal<number | undefined>(undefined);
  readonly lastBuffers = signal<DeviceBuffer[]>([]);
  /** The ranks that the last comparison found to differ from most. */
  readonly odd = signal(new Set<number>());
  /** What began this run, wherever it was sent from. */
  readonly opening = signal<Opening | undefined>(undefined);
  readonly marking: Marking;
  readonly #lines: LogLine[] = [];
  readonly console = signal({ lines: this.#lines });
  readonly #over = signal(false);
  readonly #seen = new Map<string, { stop: string; value: string; before: string }>();
  #read = 0;
  #launched = false;
  #stale = false;
  #refreshing = false;
  #askedToStop = false;
  #rankChosen = false;
  #shownStop = '';
  #crashes = '';

  constructor(readonly job: Job) {
    this.marking = new Marking(job);
    effect(() => {
      const fresh = job.records.slice(this.#read) as Message[];

      this.#read += fresh.length;
      untracked(() => {
        fresh.forEach((message) => this.#take(message));
        this.console.value = { lines: this.#lines };
        if (this.live && !job.behind) this.marking.adopt();
      });
      if (!job.behind && this.#stale) queueMicrotask(() => void this.#refresh());
    });
  }

  get live(): boolean {
    return this.job.active && !this.#over.value;
  }

  #say(text: string, kind?: LogLine['kind']): void {
    if (text !== '')
      this.#lines.push(
        ...text
          .replace(/\n$/, '')
          .split('\n')
          .map((one) => ({ text: one, kind })),
      );
  }

  #take(message: Message): void {
    const { type, event, body, command = '' } = message;

    if (command.endsWith('Breakpoints')) {
      this.marking.take(message);
      this.#stale = true;
      return;
    }
    if (type === 'request' && ['launch', 'attach'].includes(command))
      this.opening.value = message as Opening;
    if (type === 'request' && command === 'evaluate')
      this.#say(`> ${message.arguments?.expression?.slice(1) ?? ''}`, 'step');
    if (type === 'response') this.#takeResponse(message);
    if (event === 'output' && body?.category === 'console') this.#say(body.output ?? '', 'note');
    if (event === 'output' && body?.category === 'important') {
      this.#say(body.output ?? '', 'warning');
      this.warning.value = body.output?.trim();
    }
    if (event === 'tunan/step') this.#takeStep(body as Step);
    if (event === 'exited') this.exitCode.value = body?.exitCode;
    if (event === 'error' && this.job.status.value !== 'interrupted')
      this.error.value ??= message.text;
    if (event === 'terminated') this.#over.value = true;
    this.#launched ||= event === 'initialized';
    this.#stale ||= event !== undefined && event !== 'output';
  }

  #takeResponse({ command, success, message = '', body }: Message): void {
    if (command === 'evaluate')
      this.#say(success ? (body?.result ?? '') : message, success ? undefined : 'error');
    else if (command === 'tunan/state' && success) this.state.value = body as State;
    else if (command === 'tunan/buffers') this.lastBuffers.value = body?.buffers ?? [];
    else if (!success) {
      this.error.value = message;
      this.#over.value = this.#stale = true;
    }
  }

  #takeStep(step: Step): void {
    const known = this.steps.value;

    this.steps.value = known.some((one) => one.step === step.step)
      ? known.map((one) => (one.step === step.step ? step : one))
      : [...known, step];
  }

  async #refresh(): Promise<void> {
    if (this.#refreshing) return;
    this.#refreshing = true;
    while (this.#stale && this.job.status.peek() === 'running') {
      this.#stale = false;
      // A question fails if the program has moved on meanwhile, and then another event follows.
      await (this.#over.peek() ? this.#finish() : this.#look()).catch(() => undefined);
    }
    this.#refreshing = false;
  }

  async #finish(): Promise<void> {
    if (this.#launched) {
      await this.job.request('tunan/state', {}, { keep: true });
      await this.job.request('tunan/buffers', { count: LAST_ELEMENTS_KEPT }, { keep: true });
    }
    await this.job.request('disconnect');
  }

  /** A new crash draws the eye. Else the rank in hand stays, unless only others have stopped. */
  #rankToShow({ states, stop }: State): number {
    const crashed = states.find(({ state }) => state === 'crash')?.ranks ?? '';
    const fresh = crashed !== this.#crashes && crashed !== '';
    const stopped = states.find(({ state }) => isStopped(state));

    this.#crashes = crashed;
    if (fresh) return parseInt(crashed);
    return stop === null && stopped && !this.#rankChosen
      ? parseInt(stopped.ranks)
      : this.rank.peek();
  }

  async #look(): Promise<void> {
    if (!this.#launched) return;

    const rank = this.rank.peek();
    const state = await this.job.request<State>('tunan/state', { rank });
    const { stop } = state;
    const key = keyOfStop(state);

    if (!state.configured) return this.#configure(state);
    if (rank === this.rank.peek()) this.rank.value = this.#rankToShow(state);
    if (rank !== this.rank.peek()) {
      this.#stale = true;
      return;
    }
    if (key !== this.#shownStop) {
      this.threads.value = stop
        ? (await this.job.request<{ threads: Thread[] }>('threads', { rank })).threads
        : [];
      await this.showThread(stop?.threadId, stop?.reason === 'step');
      this.#shownStop = key;
    }
    this.state.value = state;
  }

  async #configure(state: State): Promise<void> {
    this.state.value = state;
    this.#stale = true;
    if (state.undebuggable === null) await this.marking.sendAll();
    await this.job.request('configurationDone', {}, { keep: true });
  }

  #stack(threadId: number | undefined, startFrame: number, levels: number) {
    return threadId === undefined
      ? Promise.resolve({ stackFrames: [], totalFrames: 0 })
      : this.job.request<{ stackFrames: Frame[]; totalFrames: number }>('stackTrace', {
          threadId,
          startFrame,
          levels,
        });
  }

  async showThread(threadId: number | undefined, innermost = false): Promise<void> {
    const { stackFrames, totalFrames } = await this.#stack(threadId, 0, FRAMES_AT_FIRST);
    const own = stackFrames.find((frame) => frame.presentationHint === 'normal');

    batch(() => {
      this.thread.value = threadId;
      this.frames.value = stackFrames;
      this.deeper.value = totalFrames > stackFrames.length;
      this.frame.value = (innermost && stackFrames[0]?.source ? undefined : own) ?? stackFrames[0];
    });
  }

  /** Doubles the frames that show. */
  async showDeeper(): Promise<void> {
    const known = this.frames.peek();
    const { stackFrames, totalFrames } = await this.#stack(
      this.thread.peek(),
      known.length,
      known.length,
    );

    if (known !== this.frames.peek()) return;
    this.frames.value = [...known, ...stackFrames];
    this.deeper.value = totalFrames > known.length + stackFrames.length;
  }

  /** Looks again, after something that sends no event. */
  update(): void {
    this.#stale = true;
    this.edition.value++;
    void this.#refresh();
  }

  showRank(rank: number): void {
    this.rank.value = rank;
    this.#rankChosen = true;
    this.update();
  }

  /** For what a button does: a failure is shown until the next. */
  attempt(work: Promise<unknown>): void {
    this.error.value = undefined;
    work.catch((error: unknown) => (this.error.value = messageOf(error)));
  }

  /** A line of the prompt's language. It and its answer show in the console. */
  async command(line: string): Promise<void> {
    const parameters = { expression: `\`${line}`, context: 'repl', frameId: this.frame.peek()?.id };

    try {
      await this.job.request('evaluate', parameters, { keep: true });
    } finally {
      this.update();
    }
  }

  move(request: 'continue' | 'next' | 'stepIn' | 'stepOut' | 'pause', granularity?: string): void {
    const [rank, shown] = [this.rank.peek(), this.#shownStop];

    this.#rankChosen = false;
    this.odd.value = new Set();
    this.attempt(
      this.marking.settled
        .then(() => this.job.request(request, { threadId: this.thread.peek(), granularity }))
        .catch(async (error: unknown) => {
          // A key that is held down outruns the program, which has then left the stop that showed.
          const now = await this.job.request<State>('tunan/state', { rank }).catch(() => undefined);

          if (now !== undefined && keyOfStop(now) === shown) throw error;
        }),
    );
  }

  /** An adapter that waits for a queue, or for a hung debugger, is deaf to requests. */
  async stop(): Promise<void> {
    const deaf = this.#askedToStop || !this.state.peek()?.configured;

    if (!this.live) return;
    this.#askedToStop = true;
    if (deaf) return this.job.cancel();

    const timer = setTimeout(() => this.attempt(this.job.cancel()), STOP_MILLISECONDS);

    // An adapter that is ended in this way leaves its requests unanswered.
    await this.#finish().catch(() => undefined);
    clearTimeout(timer);
  }

  /**
   * Tells whether a variable had another value at the stop before, in the same function. It is for
   * the frame that shows now, which may be another by the time that values arrive.
   */
  changeFinder(): (path: string, value: string) => boolean {
    const [stop, thread, name] = [this.#shownStop, this.thread.peek(), this.frame.peek()?.name];

    return (path, value) => {
      const key = [thread, name, path].join('\n');
      const last = this.#seen.get(key);
      const before = (last?.stop === stop ? last.before : last?.value) ?? value;

      this.#seen.set(key, { stop, value, before });
      return before !== value;
    };
  }

  count(wanted: (state: string) => boolean): number {
    return (this.state.value?.states ?? [])
      .filter(({ state }) => wanted(state))
      .reduce((sum, { ranks }) => sum + ranksOf(ranks).length, 0);
  }
}

const runs = new WeakMap<Job, Run>();

/** The latest, whether or not it has ended. */
export function currentRun(): Run | undefined {
  const job = jobsOf('dap').at(-1);

  if (job !== undefined && !runs.has(job))
    runs.set(
      job,
      untracked(() => new Run(job)),
    );
  return job && runs.get(job);
}

async function replaceAdapter(): Promise<Job> {
  await currentRun()?.stop();

  const job = await startJob('dap');

  await job.request('initialize', { adapterID: 'tunan' });
  return job;
}

let starting = false;

/** It does nothing while another run is being started. */
export async function startRun(opening: Opening): Promise<void> {
  if (starting) return;
  starting = true;

  const job = await replaceAdapter().finally(() => (starting = false));

  // Its failure is in the records, where a later page finds it too.
  job
    .request(
      opening.command,
      { ...opening.arguments, tty: job.terminal ?? undefined },
      {
        keep: true,
      },
    )
    .catch(() => undefined);
}

export function changeMarks(removed: Mark[], added: Mark[]): void {
  const run = currentRun();
  const kept = marks().value.flatMap((mark) => {
    if (mark === removed[0]) return added;
    return removed.includes(mark) ? [] : [mark];
  });

  marks().value = removed.length > 0 ? kept : [...kept, ...added];
  if (run?.live && run.state.value?.undebuggable === null)
    run.attempt(run.marking.send([...removed, ...added]));
}
