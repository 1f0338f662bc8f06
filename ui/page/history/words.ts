import { translator } from '../shared/language';

export const t = translator({
  History: '历史',
  'Every run with its log, from this page or a terminal.': '在本页面或终端中的每次运行及其日志。',
  Refresh: '刷新',
  'FDO gain of this project': '本项目的反馈优化收益',
  'Latest: {speedup}, {kept}': '最近一次：{speedup}，{kept}',
  Runs: '运行记录',
  'Of all projects': '所有项目',
  Filter: '筛选',
  'No runs yet': '还没有运行记录',
  'Install, build or optimise, here or in a terminal, and it shows here.':
    '在本页面或终端中安装、构建或优化后，记录会显示在这里。',
  'No run matches': '没有匹配的记录',
  'Change or clear the filter.': '请修改或清除筛选条件。',
  'Show older runs': '显示更早的记录',
  Status: '状态',
  Command: '命令',
  Gain: '加速比',
  Started: '开始时间',
  Took: '用时',
  Machine: '机器',
  Folder: '目录',
  'Run {id}': '第 {id} 次运行',
  'All runs': '全部记录',
  Log: '日志',
  'There is no run at this address.\nChoose one from All runs.':
    '此地址没有对应的运行记录。\n请从“全部记录”中选择。',
});
