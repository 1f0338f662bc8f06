import { translator } from '../shared/language';

export const t = translator({
  FDO: '反馈优化',
  'Profile, rebuild, and keep a build only if it proves faster.':
    '采样、重新构建，只保留实测更快的版本。',
  Optimise: '开始优化',
  'Training command': '训练命令',
  'Training command {number}': '训练命令 {number}',
  'Runs the program on typical input.': '用典型输入运行程序。',
  'Benchmark command': '基准测试命令',
  'The same as the training': '与训练命令相同',
  Methods: '优化方法',
  'With none ticked, it searches for the best.': '不勾选则自动搜索最佳方案。',
  'Allow, such as allocator,cpu or all': '允许的改动，如 allocator,cpu 或 all',
  'What each part gives: {gains}': '各部分的收益：{gains}',
  'For that gain, run it with {settings}': '要获得该收益，运行时需设置 {settings}',
  'More options': '更多选项',
  'Check command': '检查命令',
  Sampler: '采样器',
  Automatic: '自动',
  'Budget, such as 20m': '时间预算，如 20m',
  'MPI launcher': 'MPI 启动命令',
  'Time by this figure in the output': '按输出中的这个数值计时',
  'This project has not been optimised yet': '此项目尚未优化',
  'Enter a command that runs the program for a second or more, and press Optimise.':
    '输入一条让程序运行一秒以上的命令，然后点击“开始优化”。',
  'FDO run': '优化过程',
  Result: '结果',
  Stages: '阶段',
  Log: '日志',
  'Kept {name}: {speedup} as fast as the baseline (95% interval {low} to {high}, {rounds} rounds).':
    '已保留 {name}：速度为基线的 {speedup}（95% 置信区间 {low} 至 {high}，共 {rounds} 轮）。',
  'Kept the baseline: the budget ran out before any candidate proved faster, so raise it.':
    '保留基线版本：时间预算用尽时仍无候选版本被证实更快，请增加预算。',
  'Kept the baseline: no candidate proved faster.': '保留基线版本：没有候选版本被证实更快。',
  'Kept the baseline: no candidate got as far as being timed.':
    '保留基线版本：没有候选版本进入计时阶段。',
  Candidates: '候选版本',
  'Left the earlier winner, {name}, as it is: no candidate proved faster.':
    '保留先前的优胜版本 {name}：没有候选版本被证实更快。',
  '{file} has changed since the run began, so only the recipe was kept.\nBuild to apply it.':
    '{file} 在本次运行开始后已被修改，因此只保留了构建配方。\n请重新构建以应用它。',
  'With --{allow}, it would be {speedup} as fast again.':
    '使用 --{allow} 后，速度可再达到 {speedup}。',
  'Not compared, since they vary: {files}': '以下内容每次运行都不同，因此未作比较：{files}',
  baseline: '基线',
  'Speed-up': '加速比',
  '95% interval': '95% 置信区间',
  Code: '代码大小',
  Kept: '已保留',
  Faster: '更快',
  Slower: '更慢',
  'No clear gain': '无明显提升',
  'Not timed': '未计时',
  'Did not build': '构建失败',
  'Failed the check': '未通过检查',
  'Changed the output': '输出不一致',
  '{count} not tried': '{count} 个未尝试',
  'Flame graph': '火焰图',
  'Each function, with what was inlined into it. Click one for its source.':
    '各函数及内联其中的调用。点击可查看源码。',
  'Show all': '显示全部',
  'All {count} samples': '全部 {count} 个样本',
  'This run has no samples to draw.\nIts log says why.': '本次运行没有可绘制的样本。\n原因见日志。',
  'Samples by line': '源码热度',
  File: '文件',
});
