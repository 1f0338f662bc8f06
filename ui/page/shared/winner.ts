// The kept FDO winner, which a terminal may make or forget at any time.
import { query } from './api';
import { useLoading } from './hooks';
import { endings } from './jobs';
import { visits } from './route';

/** What `tunan fdo --status --json` prints. */
export interface Winner {
  kept: string;
  match: number | null;
  lacks: string[];
  toolchain: string | null;
  host: string | null;
}

export async function loadWinner(): Promise<Winner | null> {
  const status = await query<Winner>('fdo', '--status');

  return status.kept === 'baseline' ? null : status;
}

/** It changes whenever the winner may have. */
export function winnerEdition(): string {
  return `${visits.value} ${endings('fdo', 'build')}`;
}

export function useWinner() {
  return useLoading(loadWinner, '', winnerEdition());
}
