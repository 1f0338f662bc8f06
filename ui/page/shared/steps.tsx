import './run.css';

import { useEffect, useState } from 'preact/hooks';
import { bytes, duration } from './format';
import { useAction } from './hooks';
import { Icon } from './icon';
import type { Job } from './jobs';
import { language } from './language';
import type { Step } from './transcript';
import { t } from './words';

const CLEAN_UP_MILLISECONDS = 3000;

const chineseNames: Partial<Record<string, string>> = {
  agents: '准备辅助程序',
  build: '构建',
  check: '检查',
  compile: '编译',
  conda: '获取软件包',
  configure: '配置',
  connect: '连接',
  deploy: '部署',
  download: '下载',
  explain: '分析耗时',
  final: '计时',
  fit: '拟合样本',
  heats: '轮流计时',
  install: '安装',
  key: '生成密钥',
  observe: '试运行',
  pack: '打包',
  run: '运行',
  sample: '采样',
  send: '发送文件',
  sign: '签名',
  'smoke-test': '测试',
  snapshot: '复制项目',
  solve: '解析软件包',
  train: '训练',
  'vendor-sign': '签名',
  verify: '校验',
};

/** A title is in the server's language. If only the page is Chinese, the step's name leads it. */
function titleOf({ name, text }: Step): string {
  const lead = language.value === 'en' || /\p{Script=Han}/u.test(text) ? '' : chineseNames[name];

  return lead ? `${lead}：${text}` : text;
}

function Progress({ step }: { step: Step }) {
  const { done = 0, total = 0 } = step;
  const amounts = (total > 0 ? [done, total] : [done]).map(step.unit === 'bytes' ? bytes : String);

  return (
    <div class="row">
      {total > 0 && <progress class="grow" aria-label={titleOf(step)} value={done} max={total} />}
      <small class="number">
        {['heats', 'final'].includes(step.name)
          ? t('{count} runs so far', { count: done })
          : amounts.join(' / ')}
      </small>
    </div>
  );
}

/** `live` says that a step with no end is still going on. */
export function Steps({ steps, live }: { steps: readonly Step[]; live: boolean }) {
  return (
    <ol class="steps">
      {steps.map((step) => {
        const going = live && step.ok === undefined;

        return (
          <li key={step.step}>
            <div class="row">
              <Icon name={going ? 'busy' : step.ok ? 'check' : 'close'} />
              <span class="grow">{titleOf(step)}</span>
              {step.seconds !== undefined && <small class="number">{duration(step.seconds)}</small>}
            </div>
            {going && step.done !== undefined && <Progress step={step} />}
          </li>
        );
      })}
    </ol>
  );
}

/** A job gets some time to clean up before the button offers to kill it. */
export function CancelButton({ job }: { job: Job }) {
  const action = useAction();
  const [overdue, setOverdue] = useState<Job>();
  const stopping = job.status.value === 'stopping';
  const waits = stopping && overdue !== job;

  useEffect(() => {
    const timer = stopping ? setTimeout(setOverdue, CLEAN_UP_MILLISECONDS, job) : undefined;

    return () => clearTimeout(timer);
  }, [job, stopping]);
  return job.active ? (
    <button
      type="button"
      data-once
      title={action.error}
      aria-disabled={waits}
      onClick={() => waits || action.run(() => job.cancel())}
    >
      <Icon name="stop" />
      {stopping && !waits ? t('Kill it') : t('Cancel')}
    </button>
  ) : null;
}
