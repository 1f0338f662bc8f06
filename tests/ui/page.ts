// The scenarios of page.sh.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, promises as files, writeFileSync } from 'node:fs';
import type { Locator, Page } from 'playwright-core';
import { button, card, commands, field, main, open, picture, see } from './browser';

function small(page: Page, list: string): Locator {
  return card(page, list).getByRole('row').filter({ hasText: 'small' });
}

/** The newest of the toolchain jobs whose command holds this text. */
function activity(page: Page, command: string): Locator {
  return page.locator('.activity ul > li').filter({ hasText: command }).first();
}

async function removeSmall(page: Page): Promise<void> {
  await button(small(page, 'Installed'), 'Remove').click();
  await see(page.getByRole('dialog'), 'tunan remove small@1.0');
  await button(page.getByRole('dialog'), 'Remove').click();
  await small(page, 'Installed').waitFor({ state: 'detached' });
}

async function install(page: Page, mirror: string, release: string, root: string) {
  await open(page, 'toolchains');
  await field(page, 'Mirror').fill(mirror);
  await button(small(page, 'Available'), 'Install').hover();
  await see(page, `tunan install small@1.0 --mirror ${mirror}`);
  // Both clicks come before the server has answered the first.
  await button(small(page, 'Available'), 'Install').evaluate((it: HTMLElement) => {
    it.click();
    it.click();
  });
  await see(activity(page, 'install'), 'Downloading small 1.0');
  assert.equal((await commands(page)).length, 1);

  await page.reload();
  await activity(page, 'install').getByRole('progressbar').waitFor();
  await picture(page, 'toolchains-busy');
  await button(activity(page, 'install'), 'Cancel').click();
  await see(activity(page, 'install'), /^Interrupted$/);
  // The second half of a double click on Cancel lands on this.
  await button(activity(page, 'install'), 'Run it again').dispatchEvent('click', { detail: 2 });
  assert(!existsSync(root));
  writeFileSync(release, '');
  await page.reload();
  assert.equal((await commands(page)).length, 1);
  await button(activity(page, 'install'), 'Run it again').click();

  await button(small(page, 'Installed'), 'Make default').click();
  await see(small(page, 'Installed'), /^Default$/);
  appendFileSync(`${root}/share/README`, 'more');
  await button(small(page, 'Installed'), 'Verify').click();
  await see(activity(page, 'verify'), 'does not match its manifest');
  await picture(page, 'toolchains');
  await button(activity(page, 'verify'), 'Repair').click();
  await see(activity(page, 'verify --repair'), 'repaired');
  await removeSmall(page);
}

async function host(page: Page, configuration: string, root: string) {
  await open(page, 'toolchains');
  for (const destination of ['nowhere', 'node1']) {
    await button(page, 'Add a host').click();
    await field(page, 'Name').fill('node1');
    await field(page, 'Destination').fill(destination);
    await field(page, 'ssh configuration file').fill(configuration);
    await picture(page, 'host-dialog');
    await page.keyboard.press('Enter');
    await see(
      activity(page, `node1 ${destination}`),
      destination === 'node1' ? /^Done$/ : /^Failed$/,
    );
  }
  await page.getByRole('tab', { name: 'node1' }).click();
  await see(card(page, 'Installed'), 'No toolchain yet');
  await button(page, 'Test the connection').click();
  await see(activity(page, 'host test'), 'node1 answers');
  await picture(page, 'host');

  await button(small(page, 'Available'), 'Install').click();
  await small(page, 'Installed').waitFor();
  appendFileSync(`${root}/share/README`, 'more');
  await button(small(page, 'Installed'), 'Verify').click();
  await see(activity(page, 'install'), 'repaired');
  await removeSmall(page);
  assert(!existsSync(root));

  await button(page, 'Forget this host').click();
  await button(page.getByRole('dialog'), 'Forget this host').click();
  await page.getByRole('tab', { name: 'node1' }).waitFor({ state: 'detached' });
}

async function mend(page: Page) {
  await open(page, 'build');
  await see(page, 'Nothing has been built here yet');
  await picture(page, 'build-empty');
  await field(page, 'Optimisation').selectOption('-O3');
  await field(page, 'Defines').fill('SIZE=42');
  await field(page, 'Flags').fill('-Wall');
  await field(page, 'Jobs').fill('3');
  await see(page, 'tunan build --preset custom --jobs 3');
  await button(page, 'Build').click();
  await see(page, /^Failed$/);

  const log = page.getByRole('textbox', { name: 'Log' });
  await log.locator('.ansi-1', { hasText: 'error:' }).click();
  await see(card(page, 'main.c:6').locator('.line-error'), 'totl');
  await picture(page, 'build');
  // The cursor is at the error's column.
  for (let i = 0; i < 3; i++) await page.keyboard.press('ArrowRight');
  await page.keyboard.type('a');
  await button(page, 'Build').click();
  await see(page, '1 compiled, 1 linked');

  await page.getByRole('button', { name: /unused variable/ }).press('Enter');
  await see(card(page, 'main.c:5').locator('.line-warning'), 'unused');
}

async function fdo(page: Page) {
  const verdict = /Kept autofdo: 2\.000× as fast/;

  await open(page, 'fdo');
  await see(page, 'This project has not been optimised yet');
  await picture(page, 'fdo-empty');
  await field(page, 'Training command').fill('./missing');
  await page.getByLabel('autofdo').check();
  await button(page, 'Optimise').click();
  await see(page.getByRole('alert'), 'missing');
  await picture(page, 'fdo-failed');

  await field(page, 'Training command').fill('./app 10000000');
  await see(page, "tunan fdo --train './app 10000000'");
  const gate = `${process.env.HOME ?? ''}/gate`;
  execFileSync('mkfifo', [gate]);
  await button(page, 'Optimise').click();
  await card(page, 'Stages')
    .getByRole('listitem')
    .filter({ hasText: 'Running the baseline' })
    .locator('.icon-busy')
    .waitFor();
  await picture(page, 'fdo-busy');
  await files.writeFile(gate, '');
  await see(page, verdict);
  await see(card(page, 'Candidates').getByRole('row', { name: 'autofdo' }), '2.000×');
  await see(card(page, 'Figures').getByRole('row', { name: 'echo cost' }), /^1\.000$/);
  await see(card(page, 'Figures').getByRole('row', { name: 'Peak memory' }), /\d [KM]iB/);
  await card(page, 'Flame graph')
    .getByRole('button', { name: /^digit_sum: / })
    .click();
  await see(card(page, 'Samples by line').locator('.heat-5'), /^number$/);
  await see(card(page, 'Samples by line').locator('.heat-gutter'), /\d\.\d%/);
  await page.getByRole('tab', { name: 'Stages' }).click();
  await see(card(page, 'Stages'), 'Sampling the training');
  await picture(page, 'fdo-stages');
  await field(page, 'Language').selectOption('zh-CN');
  await see(page, '复制项目：Copying the project');
  await field(page, '语言').selectOption('en');

  await page.getByRole('link', { name: 'History' }).click();
  await see(card(page, 'Runs').getByRole('row', { name: 'missing' }), 'Failed');
  await picture(page, 'history');
  await card(page, 'FDO gain of this project').locator('circle').click();
  await see(page.locator('.history-view'), verdict);
  await page.getByRole('tab', { name: 'Log' }).click();
  await see(page, '==> Running the baseline');
  await picture(page, 'history-run');
}

async function compare(page: Page) {
  const verdict = 'small is 100.0% slower than quick.';

  await open(page, 'compare');
  await field(page, 'What to compare').selectOption('preset');
  await field(page, 'First').fill('quick');
  await field(page, 'Second').fill('small');
  await field(page, 'Benchmark command').fill('echo rate $(cat rate)');
  await button(page, 'Add a benchmark').click();
  await field(page, 'Benchmark command 2').fill('echo rate $(cat rate)0');
  await field(page, 'Weights').fill('3,1');
  await page.getByText('More options').click();
  await field(page, 'Server command').fill('./serve');
  await field(page, 'Test that the server answers').fill('test -s rate');
  await field(page, 'Time by this figure in the output').fill('rate (\\d+)');
  await field(page, 'That figure is').selectOption('true');
  await button(page, 'Compare').click();
  await see(page, verdict);
  await see(card(page, 'Sides').getByRole('row', { name: 'rate)0' }), /^100\.0$/);
  await picture(page, 'compare');

  await field(page, 'What to compare').selectOption('command');
  await field(page, 'First').fill('echo one');
  await field(page, 'Second').fill('echo two');
  await field(page, 'Time for timing').fill('2s');
  await button(page, 'Compare').click();
  await see(page, 'Their results are not known to agree.');
  await open(page, 'history/1');
  await see(page.locator('.history-view'), verdict);
}

async function longLog(first: Page) {
  await open(first, 'build');
  await button(first, 'Build').click();
  await see(first, /^100000$/);

  const page = await first.context().newPage();
  await first.close();
  await files.writeFile('gate', '');
  await open(page, 'build');
  await see(page, /^Done$/);
  await see(page, /^200000$/);
  assert((await page.locator('.cm-line').count()) < 500);

  await page.getByRole('textbox', { name: 'Log' }).press('Control+f');
  await page.keyboard.type('123456');
  await page.keyboard.press('Enter');
  await see(page, /^123457$/);
}

async function cancel(page: Page) {
  await open(page, 'build');
  await button(page, 'Build').click();
  await see(page, /^begun$/);
  await button(page, 'Cancel').click();
  await see(page, /^Interrupted$/);
}

async function markup(page: Page) {
  const message = '<img src=x> <script>alert(1)</script>';

  await open(page, 'build');
  await button(page, 'Build').click();
  await page.getByRole('button', { name: message }).click();
  await see(card(page, '<b>bold.c:1'), message);
  await see(page.getByRole('textbox', { name: 'Log' }), '<b>bold.c');
  await see(page.locator('.sidebar'), '<i>project');
  await open(page, 'history/1');
  await see(page.getByRole('textbox', { name: 'Log' }), message);
  assert.equal(await page.locator('main img, main script, b, i').count(), 0);
}

async function shell(page: Page, server: string) {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

  await open(page, 'toolchains');
  await see(page, 'Available');
  for (let i = 0; i < 2; i++) await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await see(page, 'Nothing has been built here yet');
  await page.keyboard.press('Alt+5');
  await see(page, 'No runs yet');
  for (const id of ['abc', '-1', '1e3', '7']) {
    await open(page, `history/${id}`);
    await see(page.getByRole('alert'), id === '7' ? 'run 7' : 'There is no run at this address');
    assert.equal(await page.locator('.history-view h1').innerText(), 'History');
  }
  await page.getByRole('link', { name: 'All runs' }).click();

  const light = await background();
  await field(page, 'Theme').selectOption('dark');
  await field(page, 'Language').selectOption('zh-CN');
  await page.reload();
  await see(page, '还没有运行记录');
  assert.notEqual(await background(), light);
  await field(page, '语言').selectOption('en');

  await page.setViewportSize({ width: 1024, height: 640 });
  for (const view of ['toolchains', 'build', 'fdo', 'compare', 'profile']) {
    await open(page, view);
    await page.locator(`.${view}-view form, .${view}-view table`).first().waitFor();
    assert(await page.locator(`.${view}-view`).evaluate((it) => it.scrollWidth <= it.clientWidth));
  }

  writeFileSync('tunan.ini', '[build]\njbos = 2\n');
  await page.reload();
  await see(page.getByRole('alert'), 'tunan.ini:2');
  process.kill(Number(server));
  await see(page.getByRole('alert'), 'The connection to tunan ui is lost');
  await picture(page, 'troubles');
}

main({ install, host, mend, fdo, compare, longLog, cancel, markup, shell });
