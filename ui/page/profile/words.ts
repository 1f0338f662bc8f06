import { translator } from '../shared/language';
import { CHINESE } from '../viewer/words';

export const t = translator({
  Profile: '性能剖析',
  'Where the time goes.': '时间花在了哪里。',
  Record: '记录',
  Recording: '记录文件',
  Command: '命令',
  'MPI launcher': 'MPI 启动器',
  'What to count': '统计内容',
  'Wall time, waiting included': '实际耗时（含等待）',
  'Processor time': '处理器时间',
  'Show this recording': '显示此记录',
  'Give a command, and press Record': '输入命令，然后点击“记录”',
  'Or show a recording that was made in a terminal.': '也可以显示在终端中生成的记录。',
  ...CHINESE,
});
