import { translator } from '../shared/language';

export const t = translator({
  Toolchains: '工具链',
  Build: '构建',
  FDO: '反馈优化',
  Debug: '调试',
  History: '历史',
  Profile: '性能剖析',
  Compare: '对比',
  Views: '视图',
  Language: '语言',
  Theme: '主题',
  'System theme': '跟随系统',
  Light: '浅色',
  Dark: '深色',
  'This view has failed. Its jobs go on.': '此视图出错，其中的任务仍在运行。',
  'Open it again': '重新打开',
  'The connection to tunan ui is lost.\nCheck that it still runs, and your ssh -L. The page keeps trying.':
    '与 tunan ui 的连接已断开。\n请检查它是否仍在运行，以及 ssh -L 是否正常。页面会持续重试。',
  'tunan ui has been started again.\nOpen the new address that it printed.':
    'tunan ui 已重新启动。\n请打开它输出的新地址。',
  'Nothing can run until tunan.ini is mended.': '修正 tunan.ini 之前无法运行任何任务。',
  'Read it again': '重新读取',
});
