import { translator } from '../shared/language';

export const t = translator({
  Build: '构建',
  "The project's own build, with the compiler and flags that you choose.":
    '使用项目自己的构建系统，编译器和选项由你选择。',
  Output: '输出',
  'Nothing has been built here yet': '尚未在此构建',
  'Press Build. The log shows here, and a click on an error opens its line.':
    '点击“构建”。日志会显示在这里，点击错误即可打开对应的源码行。',
  '{compiled} compiled, {linked} linked, in {time}':
    '编译 {compiled} 个，链接 {linked} 个，用时 {time}',
  Preset: '预设',
  "None: the project's own flags": '无：使用项目自己的选项',
  Optimisation: '优化级别',
  Unchanged: '不变',
  CPU: 'CPU',
  Defines: '宏定义',
  Flags: '编译选项',
  'These four are saved in [{section}].': '以上四项保存在 [{section}] 中。',
  Target: '目标',
  'The default': '默认',
  Jobs: '并行任务数',
  Automatic: '自动',
  'Build the FDO winner, {name}?': '要构建反馈优化的优胜方案 {name} 吗？',
  'Build the winner': '构建优胜方案',
  'Build without it': '不使用它构建',
  'The form has another preset, toolchain or host than the winner. The winner stays kept either way.':
    '表单中的预设、工具链或主机与优胜方案不同。无论选择哪一项，优胜方案都会保留。',
  'Builds the FDO winner, {name}.': '将构建反馈优化的优胜方案 {name}。',
  'This leaves out the FDO winner, {name}.': '此设置不会使用反馈优化的优胜方案 {name}。',
});
