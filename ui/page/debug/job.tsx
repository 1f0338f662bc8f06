// A job as one: its merged stacks, a value across its ranks, and who waits for whom.
import { signal } from '@preact/signals';
import { useEffect } from 'preact/hooks';
import { useLoading } from '../shared/hooks';
import { Alert, Empty, Loaded } from '../shared/widgets';
import { Hint, Line } from './parts';
import { reveal } from './place';
import { isStopped, ranksOf } from './protocol';
import type { Run } from './run';
import { t } from './words';

interface Callee {
  function: string;
  file: string | null;
  line: number | null;
  source?: { path: string };
  ranks: string;
  threads: number;
  /** It has callers that were not read. */
  cut?: boolean;
  callees: Callee[];
}

interface Comparison {
  values: { ranks: string; value: string; difference?: string | null }[];
  errors: { ranks: string; message: string }[];
}

interface Hang {
  waits: {
    ranks: string;
    call: string | null;
    where: string | null;
    waits_for: string | null;
    tag: number | null;
    text: string;
  }[];
  findings: { text: string }[];
  summary: string | null;
}

const compared = signal('');

/** Asks again whenever any rank may have moved. */
function useAnswer<T>(run: Run, command: string, parameters: object = {}) {
  const { states, stop, focus } = run.state.value ?? {};

  return useLoading(
    () => run.job.request<T>(command, parameters),
    JSON.stringify(parameters),
    JSON.stringify([states, stop, focus, run.edition.value]),
  );
}

function Ranks({ run, list }: { run: Run; list: string }) {
  return (
    <button
      class="ranks"
      title={t('Show rank {rank}', { rank: parseInt(list) })}
      onClick={() => run.showRank(parseInt(list))}
    >
      <span class="clip">{list}</span>
    </button>
  );
}

function Unstopped({ run }: { run: Run }) {
  return (
    <Empty icon="debug" title={t('No rank is stopped')}>
      <button onClick={() => run.move('pause')}>{t('Pause')}</button>
    </Empty>
  );
}

/** It indents only where ranks part ways. */
function Branches({ run, nodes }: { run: Run; nodes: Callee[] }) {
  return nodes.map((node, index) => (
    <div key={index} class={nodes.length > 1 ? 'branch' : undefined}>
      {node.cut && <Hint>{t('Outer frames are left out. Call stack has them all.')}</Hint>}
      <div class="item">
        {run.state.value?.mpi ? (
          <Ranks run={run} list={node.ranks} />
        ) : (
          <span class="badge">×{node.threads}</span>
        )}
        <button
          class={`text clip ${node.source ? '' : 'subtle'}`}
          onClick={() => node.source && reveal(node.source.path, node.line ?? 1)}
        >
          {node.function}{' '}
          {node.file && (
            <span class="muted">{`${node.file.replace(/.*\//, '')}:${node.line ?? ''}`}</span>
          )}
        </button>
      </div>
      <Branches run={run} nodes={node.callees} />
    </div>
  ));
}

export function Stacks({ run }: { run: Run }) {
  const stacks = useAnswer<{ tree: Callee[] }>(run, 'tunan/stacks');

  return (
    <Loaded from={stacks}>
      {({ tree }) =>
        tree.length === 0 ? (
          <Unstopped run={run} />
        ) : (
          <div class="scroll merged">
            <Branches run={run} nodes={tree} />
          </div>
        )
      }
    </Loaded>
  );
}

function Values({ run, expression }: { run: Run; expression: string }) {
  const comparison = useAnswer<Comparison>(run, 'tunan/compare', {
    expression,
    frameId: run.frame.value?.id,
    context: 'watch',
  });
  const rows = (comparison.value?.values ?? []).map((row) => ({
    ...row,
    count: ranksOf(row.ranks).length,
  }));
  const total = rows.reduce((sum, { count }) => sum + count, 0);
  const usual = rows.find(({ count }) => count > total / 2);
  const odd = usual ? rows.filter((row) => row !== usual) : [];

  useEffect(() => {
    run.odd.value = new Set(odd.flatMap(({ ranks }) => ranksOf(ranks)));
  }, [comparison.value]);
  return (
    <Loaded from={comparison}>
      {({ errors }) => (
        <div class="scroll">
          <table>
            <thead>
              <tr>
                <th>{t('Ranks')}</th>
                <th class="number">{t('Count')}</th>
                <th>{expression}</th>
              </tr>
            </thead>
            <tbody>
              {[...odd, ...rows.filter((row) => !odd.includes(row))].map((row) => (
                <tr key={row.ranks} class={odd.includes(row) ? 'differs' : undefined}>
                  <td>
                    <Ranks run={run} list={row.ranks} />
                  </td>
                  <td class="number">{row.count}</td>
                  <td class="clip mono" title={row.value}>
                    <div class="row">
                      <span class="clip">{row.value}</span>{' '}
                      {odd.includes(row) && (
                        <span class="badge interrupted">{t('differs from most')}</span>
                      )}
                    </div>
                    {row.difference && <p class="clip muted">{row.difference}</p>}
                  </td>
                </tr>
              ))}
              {errors.map(({ ranks, message }) => (
                <tr key={ranks}>
                  <td>
                    <Ranks run={run} list={ranks} />
                  </td>
                  <td class="number">{ranksOf(ranks).length}</td>
                  <td class="clip muted">{message}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </Loaded>
  );
}

export function Compare({ run }: { run: Run }) {
  if (run.count(isStopped) === 0) return <Unstopped run={run} />;
  return (
    <>
      <div class="bar">
        <Line
          label={t('An expression to compare across ranks')}
          value={compared.value}
          onEnter={(text) => (compared.value = text)}
        />
      </div>
      {compared.value === '' ? (
        <Empty icon="search" title={t('Find the odd rank')}>
          {t('Each distinct value gets one row, with the ranks that have it.')}
        </Empty>
      ) : (
        <Values run={run} expression={compared.value} />
      )}
    </>
  );
}

export function Waits({ run }: { run: Run }) {
  const hang = useAnswer<Hang>(run, 'tunan/waits');

  if (run.count(isStopped) === 0) return <Unstopped run={run} />;
  return (
    <Loaded from={hang}>
      {({ waits, findings, summary }) => (
        <div class="scroll">
          {findings.map(({ text }) => (
            <Alert key={text} kind="warning" text={text} />
          ))}
          {summary && <Alert kind="warning" text={summary} />}
          <table>
            <thead>
              <tr>
                <th>{t('Ranks')}</th>
                <th>{t('MPI call')}</th>
                <th>{t('Waiting for')}</th>
                <th>{t('Where')}</th>
              </tr>
            </thead>
            <tbody>
              {waits.map((wait) => (
                <tr key={wait.ranks}>
                  <td>
                    <Ranks run={run} list={wait.ranks} />
                  </td>
                  <td class="mono">{wait.call ?? '–'}</td>
                  <td>
                    {wait.waits_for?.match(/^\d/) ? (
                      <Ranks run={run} list={wait.waits_for} />
                    ) : (
                      (wait.waits_for ?? '–')
                    )}
                  </td>
                  <td class="clip mono" title={wait.text}>
                    {wait.where ?? wait.text}
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </Loaded>
  );
}
