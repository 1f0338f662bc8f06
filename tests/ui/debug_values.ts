import assert from 'node:assert/strict';
import type { Page } from 'playwright-core';
import { button, main, open, picture, see } from './browser';
import { enter, heading, panel, section, seeLine, seeValue, tab, variable } from './debug_parts';

async function start(page: Page, line: string): Promise<void> {
  await open(page, 'debug');
  await button(page, 'Start debugging').click();
  await seeLine(page, line);
}

async function use(page: Page, name: string, tool: string): Promise<void> {
  await button(variable(page, name), `${tool} ${name}`).press('Enter');
}

async function set(page: Page, name: string, value: string): Promise<void> {
  await use(page, name, 'Set');
  await enter(page, 'New value', value);
  await seeValue(page, name, value);
}

async function command(page: Page, line: string, answer: string): Promise<void> {
  await tab(page, 'Console');
  await enter(page, 'Debugger command', line);
  await see(panel(page), answer);
}

async function seeBreakpoints(page: Page, names: RegExp): Promise<void> {
  await section(page, 'Breakpoints').locator('ul', { hasText: names }).waitFor();
}

async function setCondition(page: Page, condition: string): Promise<void> {
  await section(page, 'Breakpoints').locator('.item').first().hover();
  await page.getByRole('button', { name: 'Edit the condition' }).first().click();
  await enter(page, 'Condition', condition);
}

/** X and Y are shares of the chart's width and height. */
async function point(page: Page, x: number, y: number, reading: string | RegExp): Promise<void> {
  const box = await panel(page).locator('.surface').boundingBox();

  assert(box);
  await page.mouse.move(box.x + x * box.width, box.y + y * box.height);
  await see(page.getByRole('tooltip'), reading);
}

const seeRange = (page: Page, dimension: number, range: string) =>
  page.waitForFunction(
    ([label, wanted]) => document.querySelector<HTMLInputElement>(label)?.value === wanted,
    [`[aria-label="Dimension ${dimension}"]`, range] as const,
  );

main({
  async values(page, bottom = '') {
    await start(page, 'LOOP');
    await seeValue(
      page,
      'record',
      '{corner = {...}, label = "first", a = 1, b = 2, c = 3, d = 4, ...}',
    );
    await seeValue(page, 'names', '{"x", "y"}');
    await seeValue(page, 'twin', '10');
    await seeValue(page, 'twin (outer)', '{x = 1, y = 2}');
    await button(page, 'twin (outer)').click();
    await set(page, 'y', '20');
    await set(page, 'name', '"a name too long to fit in the object"');
    await button(page, 'names').click();
    await set(page, '[1]', '"z"');
    await picture(page, 'debug-values');
    await button(page, 'names').click();

    await button(page, 'squares').click();
    await button(page, 'Show elements beyond these 1000').click();
    await seeValue(page, '[1199]', '1437601');
    assert.equal(await page.getByText('Show elements beyond').count(), 0);
    await button(page, 'squares').click();

    await section(page, 'Breakpoints').getByRole('checkbox').uncheck();
    await enter(page, 'Add a breakpoint', `values.cc:${bottom}`);
    await page.keyboard.press('F5');
    await see(panel(page), 'a name too long to fit in the object z 20');
    await button(page, 'Show frames beyond these 256').click();
    await button(page, 'Show frames beyond these 512').click();
    await section(page, 'Call stack').getByText('main').click();
    await seeLine(page, 'descend(argc');
    assert.equal(await page.locator('.frames > li').count(), 602);
  },

  async watches(page) {
    await start(page, 'LOOP');
    for (const watch of ['i++', 'bump()', 'block()', 'i + counter', 'many.size()'])
      await enter(page, 'Add an expression', watch);
    await see(variable(page, 'i++'), 'it would change the program');
    await see(variable(page, 'bump()'), 'it calls a function');
    await see(variable(page, 'block()'), 'it calls a function');
    await seeValue(page, 'many.size()', '2100');
    await page.keyboard.press('F5');
    await seeValue(page, 'i + counter', '1');
    await command(page, 'print block()', 'had not returned after 1 s, and was cancelled');
    await command(page, 'print bump()', 'bump() = 1');
    await page.keyboard.press('F5');
    await seeValue(page, 'i + counter', '3');

    // Nothing cancels this, so the adapter is deaf to the restart.
    await command(page, 'shell read line <silence', '> shell read');
    await button(page, 'Restart (Ctrl+Shift+F5)').click();
    await seeValue(page, 'i + counter', '0');
  },

  async sharing(page) {
    const second = await page.context().newPage();
    const stranger = await page.context().browser()?.newPage({ locale: 'en-GB' });

    assert(stranger);
    await open(second, 'debug');
    await open(page, 'debug');
    await enter(page, 'Add a breakpoint', 'bump');
    await seeBreakpoints(second, /^values.cc:\d+ bump $/);
    await button(page, 'Start debugging').click();
    await seeLine(page, 'LOOP');
    await enter(second, 'Add a breakpoint', 'block');
    await open(stranger, 'debug');
    await seeBreakpoints(stranger, /^values.cc:\d+ bump block $/);
    await enter(stranger, 'Add a breakpoint', 'descend');
    for (const one of [page, second])
      await seeBreakpoints(one, /^values.cc:\d+ bump block descend $/);
    await command(page, 'breakpoints', 'descend');
    await see(panel(page), 'bump');

    await setCondition(page, 'nothing == 1');
    for (const one of [page, stranger]) await see(one.locator('.alert'), 'No symbol "nothing"');
    await setCondition(page, 'i == 2');
    for (const one of [page, stranger]) await one.locator('.alert').waitFor({ state: 'detached' });

    // The form is hidden during a run, but the browser's memory of it is not.
    await second.evaluate(() => {
      const key = Object.keys(localStorage).find((name) => name.startsWith('breakpoints ')) ?? '';

      localStorage.setItem(
        key.replace('breakpoints', 'debug'),
        JSON.stringify({ kind: 'program', command: './another', host: '' }),
      );
    });
    await page.reload();
    await seeValue(page, 'i', '0');
    await button(page, 'Restart (Ctrl+Shift+F5)').click();
    await seeValue(page, 'i', '2');
    await button(page, 'Stop (Shift+F5)').click();
    await see(page, '-- ./another');
  },

  async redirections(page) {
    await open(page, 'debug');
    await page.getByLabel('Program and arguments').fill('./app | wc');
    await see(page.getByRole('alert'), '| is not a redirection');
    await enter(page, 'Program and arguments', './app echo < missing');
    await see(page.getByRole('alert'), /cannot read the program's input, .*missing/);
    await enter(page, 'Program and arguments', "./app echo '<' <'an input'");
    await see(panel(page), '<<>');
    await see(panel(page), 'heard hello');
    await see(heading(page), 'Exited with status 7');
    await enter(page, 'Program and arguments', "./app echo <'an input' >>log 2>&1");
    await panel(page).getByText('heard hello').waitFor({ state: 'detached' });
    await see(heading(page), 'Exited with status 7');
  },

  async memory(page) {
    await open(page, 'debug');
    await page.getByLabel('Check memory').check();
    await page.getByLabel('Program and arguments').fill('./app <input >heard');
    await see(page, 'tunan debug --memcheck -- ./app');
    await button(page, 'Run').click();
    await tab(page, 'Findings (1)');
    await panel(page).getByText('app.c:8', { exact: true }).click();
    await page.locator('.line-error', { hasText: 'numbers[2]' }).waitFor();
    await see(heading(page), 'Exited');
    await picture(page, 'debug-memory-check');
  },

  async frames(page) {
    const seeOdd = (text: string, rank: string) =>
      button(panel(page).locator('tr.differs', { hasText: text }), rank).waitFor();

    await start(page, 'INNER');
    await see(page, 'Stopped 4');
    await section(page, 'Call stack').getByText('main').click();
    await seeValue(page, 'wide', '[1000]');
    await command(page, 'print x', '[0-1,3] x = 42');
    await tab(page, 'Compare');
    await enter(page, 'An expression to compare across ranks', 'x');
    await seeOdd('7', '2');
    await section(page, 'Call stack').getByText('inner').click();
    await seeOdd('5', '1');
    await enter(page, 'An expression to compare across ranks', 'rank++');
    await see(panel(page), 'it would change the program');
    await section(page, 'Call stack').getByText('main').click();
    await enter(page, 'An expression to compare across ranks', 'wide');
    await seeOdd('[900]: 1, not 0', '3');
    await picture(page, 'debug-difference');

    await button(panel(page), '3').click();
    await section(page, 'Call stack').getByText('detour').click();
    await enter(page, 'An expression to compare across ranks', 'x');
    await button(panel(page).locator('tr', { hasText: 'not in the function' }), '0-2').waitFor();
    await enter(page, 'An expression to compare across ranks', 'rank / 4');
    await button(panel(page), '0-3').waitFor();
    await page.keyboard.press('F5');
    await see(section(page, 'Call stack'), 'recurse');
    await see(page, 'Stopped 4');
    await tab(page, 'All stacks');
    await see(panel(page), 'Outer frames are left out');
    await page.keyboard.press('F5');
    await see(heading(page), 'Exited with status 0');
  },

  async arrays(page) {
    await start(page, 'LOOP');
    await use(page, 'wave', 'Draw');
    await see(panel(page), 'extremes of 293 elements');
    await see(panel(page), '3 [123457]');
    await point(page, 123457 / 300000, 0.5, '[123457] = 3');
    await picture(page, 'debug-plot');
    await button(panel(page), '[250001]').click();
    await see(panel(page), 'extremes of 5 elements');
    await button(panel(page), '[250001]').click();
    await seeRange(page, 1, '249961:250040');
    await point(page, 40.5 / 80, 0.5, /^\[250001\] = -?nan$/);
    await picture(page, 'debug-plot-close');

    await enter(page, 'An array of numbers', 'field');
    await page.getByRole('img', { name: 'Heat map of field' }).waitFor();
    await point(page, 803.5 / 1000, 17.5 / 600, '[17][803] = -inf');
    await point(page, 501 / 1000, 502 / 600, '[500][501] = -2.5');
    assert.deepEqual(
      await page
        .locator('.surface canvas')
        .evaluate((canvas: HTMLCanvasElement) => [
          ...(canvas.getContext('2d')?.getImageData(62, 100, 1, 1).data ?? []),
        ]),
      [36, 30, 92, 255],
    );
    assert.equal(await page.locator('.surface .nan').getAttribute('d'), 'M9 60h1v1h-1z');
    await picture(page, 'debug-heat-map');

    await enter(page, 'An array of numbers', 'cube');
    await see(panel(page), 'short[3][4][5]');
    await enter(page, 'Dimension 1', '2');
    await seeRange(page, 1, '2');
    await point(page, 0.9, 0.4, '[2][1][4] = 49');
    await enter(page, 'Dimension 1', '7');
    await see(panel(page), 'run from 0 to 2');
    await button(panel(page), 'Reset the slice').click();
    await enter(page, 'Dimension 1', ':');
    await seeRange(page, 3, '0');
    await point(page, 0.9, 0.5, '[1][3][0] = 35');
    await picture(page, 'debug-cube');
    await enter(page, 'An array of numbers', 'record');
    await panel(page).getByRole('alert').waitFor();
  },

  async fortran(page) {
    await start(page, 'CALL');
    await see(page, 'Stopped 2');
    await page.getByRole('listbox', { name: 'Ranks' }).getByText('1').click();
    await tab(page, 'Array');
    await enter(page, 'An array of numbers', 'field');
    await button(panel(page), '(4,40)').waitFor();
    await seeRange(page, 2, '-2:47');
    await point(page, 0.01, 0.35, '(3,-2) = -197');
    await picture(page, 'debug-fortran');
    await enter(page, 'Add an expression', 'field(3,1) /= 0');
    await seeValue(page, 'field(3,1) /= 0', '.TRUE.');
    await enter(page, 'Add an expression', 'step = 3');
    await see(variable(page, 'step = 3'), 'it would change the program');

    await page
      .locator('.cm-line', { hasText: 'history(260)' })
      .hover({ position: { x: 130, y: 8 } });
    await see(page.locator('.cm-tooltip'), 'probe%history = [300]');
    await seeValue(page, 'backwards', '(10, 7, 4, 1)');
    await enter(page, 'Add a breakpoint', 'relax');
    await page.keyboard.press('F5');
    await button(page, 'part').click();
    await seeValue(page, '2', '[5]');
    await button(section(page, 'Variables'), '2').click();
    await see(section(page, 'Variables'), '-92');
    assert.equal(await page.locator('.scopes ul ul ul > li').count(), 5);
  },
});
