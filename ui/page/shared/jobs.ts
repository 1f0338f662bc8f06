// The commands that the server runs. It keeps each one's records, so a new page reads them again.
import { batch, signal } from '@preact/signals';
import { ApiError, get, post } from './api';
import { joinWords } from './shell-words';

export type Status = 'running' | 'stopping' | 'done' | 'failed' | 'interrupted';

interface Description {
  id: number;
  arguments: string[];
  started: number;
  status: Status;
  records: number;
  terminal: string | null;
}

interface Listing {
  version: number;
  jobs: Description[];
}

const RETRY_MILLISECONDS = 1000;

export class Job {
  readonly id: number;
  /** The words after `tunan`. */
  readonly arguments: string[];
  readonly started: number;
  /** For `tunan dap`, the path of a terminal for the program. */
  readonly terminal: string | null;
  /** Once the records are followed, it ends only after the last has come. */
  readonly status;
  readonly #records: unknown[] = [];
  readonly #shown = signal({ records: this.#records, count: 0 });
  #latest: Description;
  #followed = false;
  #fetching = false;
  #typing: Promise<unknown> = Promise.resolve();

  constructor(description: Description) {
    this.#latest = description;
    this.id = description.id;
    this.arguments = description.arguments;
    this.started = description.started;
    this.terminal = description.terminal;
    this.status = signal(description.status);
  }

  get active(): boolean {
    return this.status.value === 'running' || this.status.value === 'stopping';
  }

  /** Whether records that the server has are still on their way. */
  get behind(): boolean {
    return this.#shown.value.count < this.#latest.records;
  }

  /**
   * The lines of --events, or for `tunan dap` what ui/server/adapter.h lists. It is always the same
   * array, which only grows; a component or an effect that reads it runs again when it does.
   */
  get records(): readonly unknown[] {
    if (!this.#followed) {
      this.#followed = true;
      queueMicrotask(() => void this.#catchUp());
    }
    return this.#shown.value.records;
  }

  update(description: Description): void {
    this.#latest = description;
    void this.#catchUp();
  }

  async #catchUp(): Promise<void> {
    if (this.#fetching) return;
    this.#fetching = true;
    while (this.#followed && this.#records.length < this.#latest.records) {
      const from = this.#records.length;
      const more = await get<unknown[]>('records', { job: this.id, from }).catch(() => undefined);

      // The next listing brings another try.
      if (more === undefined) break;
      for (const record of more) this.#records.push(record);
      this.#shown.value = { records: this.#records, count: this.#records.length };
    }
    this.#fetching = false;
    this.status.value = this.#latest.status;
  }

  /** Asks it to stop; a second call kills it. */
  async cancel(): Promise<void> {
    take(await post<Listing>('cancel', {}, { job: this.id }));
  }

  /** One DAP request, for its response's body. With `keep`, both go in the records too. */
  async request<T>(command: string, parameters: object = {}, { keep = false } = {}): Promise<T> {
    const response = await post<{ success: boolean; message: string; body: T }>(
      'dap',
      { command, arguments: parameters, keep },
      { job: this.id },
    );

    if (!response.success) throw new Error(response.message);
    return response.body;
  }

  /** Keys or a new size for the program's terminal. They arrive in order. */
  tellTerminal(input: { text: string } | { columns: number; rows: number }): void {
    this.#typing = this.#typing
      .then(() => post('terminal', input, { job: this.id }))
      .catch(() => undefined);
  }
}

/** Oldest first; undefined until the server has answered. */
export const jobs = signal<Job[] | undefined>(undefined);

export const connection = signal<'up' | 'down' | 'refused'>('up');

let version = -1;

function take(listing: Listing): void {
  if (listing.version <= version) return;
  version = listing.version;

  const known = jobs.value ?? [];
  const all = listing.jobs.map((one) => known.find(({ id }) => id === one.id) ?? new Job(one));

  batch(() => {
    listing.jobs.forEach((one, index) => all[index]?.update(one));
    if (jobs.value === undefined || all.at(-1) !== known.at(-1)) jobs.value = all;
  });
}

export async function watchJobs(): Promise<void> {
  while (connection.peek() !== 'refused') {
    try {
      take(await get<Listing>('jobs', connection.peek() === 'up' ? { after: version } : {}));
      connection.value = 'up';
    } catch (error) {
      connection.value = error instanceof ApiError && error.status === 403 ? 'refused' : 'down';
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
    }
  }
}

async function postJob(words: string[]): Promise<Job> {
  const listing = await post<Listing>('jobs', { arguments: words });
  const id = listing.jobs.at(-1)?.id;

  take(listing);
  return jobs.value?.find((job) => job.id === id) as Job;
}

/** By their words, the jobs that the server has yet to confirm. */
const starting = new Map<string, Promise<Job>>();

/** The job that runs `tunan WORDS` now. */
export function runningJob(words: string[]): Job | undefined {
  return jobs.value?.find((job) => job.active && joinWords(job.arguments) === joinWords(words));
}

/** A command that is on its way to the server already is not sent twice. */
export function startJob(...words: string[]): Promise<Job> {
  const key = joinWords(words);
  const job = starting.get(key) ?? postJob(words).finally(() => starting.delete(key));

  starting.set(key, job);
  return job;
}

export function jobsOf(...commands: string[]): Job[] {
  return (jobs.value ?? []).filter((job) => commands.includes(job.arguments[0] ?? ''));
}

/** It changes whenever one of these commands ends: a key for loading again what they change. */
export function endings(...commands: string[]): string {
  return jobsOf(...commands)
    .filter((job) => !job.active)
    .map((job) => job.id)
    .join();
}
