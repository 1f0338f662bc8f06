import assert from 'node:assert/strict';
import type { Page } from 'playwright-core';
import { button, main, open, picture, see } from './browser';
import { enter, heading, panel, section, seeLine, seeValue, tab, variable } from './debug_parts';

async function clickGutter(page: Page, line: string): Promise<void> {
  const number = page.locator('.listing .cm-lineNumbers').getByText(line, { exact: true });

  await number.scrollIntoViewIfNeeded();

  const box = await number.boundingBox();

  assert(box);
  await page.mouse.click(box.x - 8, box.y + box.height / 2);
}

/** No machine of ours runs that many, so this is the one answer that is not the adapter's own. */
async function pretendToBeLarge(page: Page): Promise<void> {
  await page.route('**/api/dap?*', async (route) => {
    const { command } = route.request().postDataJSON() as { command: string };

    if (command !== 'tunan/state') return route.continue();

    const json = (await (await route.fetch()).json()) as { body: object };
    const states = [
      { ranks: '0-3,300-899', state: 'breakpoint' },
      { ranks: '4-299', state: 'running' },
      { ranks: '900-916,918-999', state: 'exited' },
      { ranks: '917', state: 'failed' },
    ];

    return route.fulfill({ json: { ...json, body: { ...json.body, size: 1000, states } } });
  });
}

async function browseThousand(page: Page): Promise<void> {
  const grid = page.getByRole('listbox', { name: 'Ranks' });

  await pretendToBeLarge(page);
  await page.reload();
  await see(page, 'Stopped 604');
  assert.equal(await grid.getByRole('option').count(), 1000);
  assert.equal(await grid.locator('.running').count(), 296);
  assert(await grid.evaluate((element) => element.scrollHeight <= element.clientHeight));
  await picture(page, 'debug-1000-ranks');
  await grid.locator('.failed').click();
  await see(page, 'Rank 917 of 1000');
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('ArrowRight');
  await see(page, 'Rank 878 of 1000');
  await page.unrouteAll({ behavior: 'wait' });
  await page.reload();
}

main({
  async stepping(page, line = '') {
    await open(page, 'debug');
    await page.getByLabel('Program and arguments').fill('./app');
    await clickGutter(page, line);
    await see(page, `tunan debug --break single.c:${line} -- ./app`);
    await picture(page, 'debug-form');
    await page.keyboard.press('F5');
    await seeLine(page, 'SUM');
    await seeValue(page, 'i', '1');
    await button(page, 'corner').click();
    await seeValue(page, 'y', '4');
    await enter(page, 'Add an expression', 'total + 100');
    await seeValue(page, 'total + 100', '100');

    await section(page, 'Breakpoints').locator('.item').hover();
    await button(page, `Edit the condition of single.c:${line}`).click();
    await enter(page, 'Condition', 'i == 4');
    await page.locator('.breakpoints .conditional').waitFor();
    await page.keyboard.press('F5');
    await seeValue(page, 'total + 100', '114');
    await seeValue(page, 'i', '4');
    assert.deepEqual(await page.locator('.tree mark').allInnerTexts(), ['4', '114']);
    await tab(page, 'Console');
    await enter(page, 'Debugger command', 'print count * 2');
    await see(panel(page), 'count * 2 = 10');
    await picture(page, 'debug');

    await page.reload();
    await seeLine(page, 'SUM');
    await seeValue(page, 'i', '4');
    await tab(page, 'Console');
    await see(panel(page), 'count * 2 = 10');
    await page
      .locator('.listing .cm-line', { hasText: 'sum(int count)' })
      .getByText('count')
      .hover();
    await see(page.locator('.cm-tooltip'), 'count = 5');
    await tab(page, 'Memory');
    await enter(page, 'An address, a pointer or a variable', 'corner');
    await see(panel(page), '03 00 00 00 04 00 00 00');
    await picture(page, 'debug-memory');
    await tab(page, 'Disassembly');
    await see(panel(page), /(call|bl)\s+0x\w+ <square>/);
    await button(page, 'Registers').click();
    await see(section(page, 'Variables'), /^(rip|pc)$/);
    await picture(page, 'debug-disassembly');
    await button(page, 'Registers').click();

    await page.keyboard.press('F11');
    await seeLine(page, 'n * n');
    await page.keyboard.press('F10');
    await seeValue(page, 'result', '16');
    await variable(page, 'result').hover();
    await button(page, 'Set result').click();
    await enter(page, 'New value', '1000');
    await seeValue(page, 'result', '1000');
    await section(page, 'Call stack').getByText('main').click();
    await seeLine(page, 'sum(5)');
    await page.keyboard.press('Shift+F11');
    await see(heading(page), 'returned 1000');
    await tab(page, 'Terminal');
    await page.keyboard.press('F5');
    await see(heading(page), 'Exited with status 0');
    await see(panel(page), 'total 1039');
  },

  async trouble(page) {
    await open(page, 'debug');
    await enter(page, 'Program and arguments', './nothing');
    await see(page.getByRole('alert'), 'no such program');
    await picture(page, 'debug-error');

    await enter(page, 'Program and arguments', "./app echo 'a b'");
    await see(panel(page), '<a b>');
    await see(panel(page), 'listening');
    await page.locator('.program-terminal').click();
    await page.keyboard.type('hello\n');
    await see(panel(page), 'heard hello');
    await see(heading(page), 'Exited with status 7');

    await enter(page, 'Program and arguments', './app spin');
    await see(panel(page), 'spinning');
    await page.keyboard.press('F6');
    await page.getByLabel('Thread', { exact: true }).selectOption({ index: 1 });
    await see(section(page, 'Call stack'), /^spin$/);
    await page.keyboard.press('Shift+F5');

    await enter(page, 'Program and arguments', './app crash');
    await see(heading(page), 'SIGSEGV');
    await seeLine(page, 'CRASH');
    await see(variable(page, 'label'), '"<b>&label"');
    await picture(page, 'debug-crash');
  },

  async attach(page, pid = '') {
    await open(page, 'debug');
    await page.getByLabel('Target').selectOption('pid');
    await enter(page, 'Process id', pid);
    await seeLine(page, 'pthread_join');
    await enter(page, 'Add a breakpoint', 'watch spins');
    await see(section(page, 'Breakpoints'), 'watch spins');
    await page.keyboard.press('F5');
    await see(heading(page), /watchpoint \d \(\d+ -> \d+\)/);
    await tab(page, 'Console');
    await enter(page, 'Debugger command', 'quit');
    await see(heading(page), 'Ended');
  },

  async core(page) {
    await open(page, 'debug');
    await page.getByLabel('Target').selectOption('core');
    await page.getByLabel('Program and arguments').fill('./app');
    await enter(page, 'Core file', 'dump');
    await seeLine(page, 'CRASH');
    await see(heading(page), /SIGSEGV/);
  },

  async host(page) {
    await open(page, 'debug');
    await page.getByLabel('Host').selectOption('board');
    await see(page, /--host board/);
    await enter(page, 'Program and arguments', './app crash');
    await seeLine(page, 'CRASH');
  },

  async job(page, launcher = '') {
    await open(page, 'debug');
    await page.getByLabel('Target').selectOption('job');
    await enter(page, "The launcher's process id, or a Slurm job", launcher);
    await see(page, 'Stopped 2');
    await tab(page, 'Compare');
    await enter(page, 'An expression to compare across ranks', 'size');
    await button(panel(page), '0-1').waitFor();
  },

  async ranks(page) {
    await open(page, 'debug');
    await button(page, 'Start debugging').click();
    await see(page, 'Stopped 4');
    await seeValue(page, 'x', '42');
    await tab(page, 'Compare');
    await enter(page, 'An expression to compare across ranks', 'x');
    await button(panel(page).locator('tr', { hasText: '7 differs from most' }), '2').click();
    await see(page, 'Rank 2 of 4');
    await seeValue(page, 'x', '7');
    assert.deepEqual(await page.locator('.rank-grid .odd').allInnerTexts(), ['2']);
    await picture(page, 'debug-compare');
    await browseThousand(page);

    await seeValue(page, 'x', '42');
    await page.keyboard.press('F5');
    for (const rank of [0, 1, 2, 3]) await see(panel(page), `[${rank}] hanging`);
    await tab(page, 'Waits');
    // A rank that has said so may still be a few instructions short of its call.
    for (;;) {
      await button(page, 'Pause (F6)').click();
      await see(page, 'Stopped 4');

      const named = panel(page).getByText('a cycle of waits').waitFor({ timeout: 20_000 });

      if (
        await named.then(
          () => true,
          () => false,
        )
      )
        break;
      await page.keyboard.press('F5');
      await see(page, 'Running 4');
    }
    await see(panel(page), 'rank 0 (MPI_Recv) -> rank 1 (MPI_Recv) -> rank 0');
    await picture(page, 'debug-waits');
    await tab(page, 'All stacks');
    await button(panel(page).locator('.item', { hasText: 'MPI_Recv' }), '0-1').waitFor();
    await picture(page, 'debug-stacks');
  },

  async late(page) {
    await open(page, 'debug');
    await button(page, 'Start debugging').click();
    await seeLine(page, 'sigevent');
    await tab(page, 'Console');
    // Rank 0 is held before rank 1 sends, and rank 1 stops itself in the call that follows.
    for (const line of ['focus 0', 'interrupt', 'focus 1', 'continue']) {
      const answered = page.waitForResponse(
        (answer) => answer.request().postData()?.includes(`\`${line}`) ?? false,
      );

      await enter(page, 'Debugger command', line);
      await answered;
    }
    await page.locator('.rank-grid').getByText('1', { exact: true }).click();
    await see(heading(page), 'SIGUSR1');
    await tab(page, 'Waits');
    await panel(page).getByTitle('which has since returned').waitFor();
    assert.equal(await panel(page).getByText('Deadlock').count(), 0);
  },

  async dpu(page) {
    await open(page, 'debug');
    await enter(page, 'Add a breakpoint', 'handle_packet if packet->port == 445');
    await button(page, 'Start debugging').click();
    await see(heading(page), 'no DPU');
    await seeValue(page, 'core', '2');
    await button(page, 'rules').click();
    await button(page, '1').click();
    await seeValue(page, 'port', '445');
    await picture(page, 'debug-dpu');
    await page.keyboard.press('F5');
    await see(panel(page), 'core 2: forwarded 1, dropped 2');
  },

  async opencl(page) {
    await open(page, 'debug');
    await enter(page, 'Add a breakpoint', 'smooth');
    await button(page, 'Start debugging').click();
    await page.getByLabel('Work-item x').fill('5');
    await page.keyboard.press('Enter');
    await seeValue(page, 'global_id', '(5,0,0)');
    await page.keyboard.press('F10');
    await seeValue(page, 'i', '5');
    await tab(page, 'Buffers');
    await section(page, 'Breakpoints').getByRole('checkbox').uncheck();
    await page.keyboard.press('F5');
    await seeLine(page, 'weights[k] * window[k]');
    await panel(page).getByLabel('Only what changed').check();
    await panel(page).getByRole('row', { name: '5 0 25.5' }).waitFor();
    await picture(page, 'debug-opencl');
    await section(page, 'Call stack').getByText('smooth', { exact: true }).click();
    await variable(page, 'i').waitFor();
    await button(page, 'Draw out').first().press('Enter');
    await page.getByRole('img', { name: 'Plot of out' }).waitFor();
    await see(panel(page).getByRole('row', { name: 'Maximum' }), /\[\d+\]/);
    await picture(page, 'debug-opencl-plot');
    await tab(page, 'Findings');
    await panel(page).getByText('smooth.cl:10').click();
    await page.locator('.line-error', { hasText: 'weights[k]' }).waitFor();
    await picture(page, 'debug-findings');
  },

  /** A replay answers only what `play_page` in tests/cuda/editor.py has asked of a real GPU. */
  async cuda(page) {
    const row = (name: string) => panel(page).getByRole('row', { name, exact: true }).waitFor();

    await open(page, 'debug');
    await page.getByLabel('Target').selectOption('cuda');
    await page.getByLabel('Program and arguments').fill('./smooth');
    await clickGutter(page, '28');
    await enter(page, 'Add a breakpoint', 'smooth.cu:51');
    await button(page, 'Start debugging').click();
    await seeLine(page, 'out[i] = mean');
    await seeValue(page, 'i', '0');
    await see(section(page, 'Kernel'), '8 blocks of 128 threads');
    await tab(page, 'Buffers');
    await row('15 6 6');
    await enter(page, 'Block x', '8');
    await see(page.getByRole('alert'), 'smooth has no such thread');
    await enter(page, 'Block x', '1');
    await seeValue(page, 'i', '128');
    await enter(page, 'Thread x', '5');
    await seeValue(page, 'i', '133');
    await see(variable(page, 'in'), '{3, 6, 3, 6,');

    const shared = page.locator('.scopes > li', { hasText: 'Shared memory' });

    await button(page, 'Shared memory').click();
    await button(shared, 'tile').click();
    await seeValue(page, '1', '3');
    await seeValue(page, '2', '6');
    await picture(page, 'debug-cuda-shared');
    await button(page, 'Shared memory').click();

    await section(page, 'Breakpoints').getByRole('checkbox').first().uncheck();
    await enter(page, 'Length', '160');
    await see(panel(page), '1–100 / 160');
    await page.keyboard.press('F10');
    await button(panel(page), 'out float[1000] 32 changed').click();
    await panel(page).getByLabel('Only what changed').check();
    await row('133 0 4');
    await see(panel(page), 'first stop in this launch');
    await picture(page, 'debug-cuda');
    await page.keyboard.press('F5');
    await seeLine(page, 'printf("%g');
    await see(panel(page), '160 changed');
    await row('2 0 5');
    await see(variable(page, 'out'), '(device) {4, 4, 5, 4,');
    await picture(page, 'debug-cuda-host');
    await page.keyboard.press('F5');
    await see(heading(page), 'Exited with status 0');
    await see(panel(page), 'No buffers');
  },

  async memcheck(page) {
    await open(page, 'debug');
    await page.getByLabel('Target').selectOption('cuda');
    await page.getByLabel('Check memory with compute-sanitizer').check();
    await enter(page, 'Program and arguments', './smooth overrun');
    await see(heading(page), 'Exited with status 0, but errors were found');
    await tab(page, 'Findings (1)');
    await see(panel(page), 'Invalid __global__ write of size 4 bytes by thread (104,0,0)');
    await panel(page).getByText('smooth.cu:28', { exact: true }).click();
    await page.locator('.line-error', { hasText: 'out[i] = mean' }).waitFor();
    await picture(page, 'debug-memcheck');
  },

  async tee(page) {
    await open(page, 'debug');
    await button(page, 'Build and sign').click();
    await see(page.locator('.target-form'), 'Done');
    await page.getByLabel('Task', { exact: true }).selectOption('inside');
    await button(page, 'Run').click();
    await see(heading(page), 'Exited with status 0');
    await see(panel(page), 'withheld');
    assert((await page.locator('.steps .icon-check').count()) >= 3);
    await picture(page, 'debug-tee');
    await page.getByLabel('Task', { exact: true }).selectOption('outside');
    await clickGutter(page, '19');
    await button(page, 'Start debugging').click();
    await seeLine(page, 'total // len');
    await see(variable(page, 'total'), /^\d+$/);
    await picture(page, 'debug-tee-outside');
  },
});
