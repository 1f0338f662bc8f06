// The scenarios of winner.sh.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { build, button, card, commands, field, main, open, picture, see } from './browser';

const home = process.env.HOME ?? '';
const isWinner = () => spawnSync('tunan', ['fdo', '--verify', 'app']).status === 0;

/** Until a candidate has been built, and runs. */
async function optimiseUntilHeld(page: Page): Promise<void> {
  writeFileSync(`${home}/hold`, '');
  rmSync(`${home}/held`, { force: true });
  await button(page, 'Optimise').click();
  while (!existsSync(`${home}/held`)) await sleep(100);
}

async function win(page: Page): Promise<void> {
  await open(page, 'build');
  await field(page, 'Preset').selectOption('profile');
  await build(page);
  await open(page, 'fdo');
  await field(page, 'Training command').fill('n=10000000 # two lines\n./app $n');
  await page.getByLabel('autofdo').check();
  await button(page, 'Optimise').click();
  await card(page, 'Samples by line').locator('.line-note').waitFor();
  await picture(page, 'fdo-verdict');
  // The editor scrolls when it next measures itself.
  await page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
  await see(page.locator('.verdict'), 'Kept autofdo');
  assert.equal(await page.locator('.report').evaluate((it) => it.scrollTop), 0);
}

async function buildWithAndWithout(page: Page): Promise<void> {
  const answer = (text: string) => async () => {
    await button(page, 'Build').click();
    await picture(page, 'build-winner');
    await button(page.getByRole('dialog'), text).click();
  };

  await open(page, 'build');
  await see(page, 'Builds the FDO winner, autofdo.');
  await build(page);
  assert(isWinner());

  await field(page, 'Preset').selectOption('');
  await build(page, answer('Build without it'));
  assert(!isWinner());
  assert.match(readFileSync('tunan.ini', 'utf8'), /preset = profile/);
  await open(page, 'fdo');
  await see(page, 'The last build is not the winner');

  await open(page, 'build');
  await field(page, 'Preset').selectOption('debug');
  await build(page, answer('Build the winner'));
  assert(isWinner());
  assert.equal(await field(page, 'Preset').inputValue(), 'profile');
}

async function forget(page: Page) {
  await open(page, 'fdo');
  await see(page, 'Kept autofdo');
  execFileSync('tunan', ['fdo', '--reset']);
  await page.reload();
  await see(page, 'No winner is kept');
  assert.equal(await page.locator('.verdict').count(), 0);
  await picture(page, 'fdo-forgotten');
}

async function life(page: Page) {
  await win(page);
  // The server still has the job that won.
  execFileSync('cp', ['-a', 'tunan-fdo', home]);
  await forget(page);
  execFileSync('cp', ['-a', `${home}/tunan-fdo`, '.']);
  await buildWithAndWithout(page);

  await open(page, 'fdo');
  await page.getByLabel('autofdo').uncheck();
  await page.getByLabel('pgo').check();
  await optimiseUntilHeld(page);
  // Without this, an interrupt would keep the best so far.
  assert.match((await commands(page)).at(-1) ?? '', /--all-or-nothing/);
  await button(page, 'Cancel').click();
  await see(page.locator('.fdo-view'), /^Interrupted$/);
  await see(page, 'The winner is autofdo.');
  await see(card(page, 'Stages'), /[\u4e00-\u9fff]/);
  await picture(page, 'fdo-cancelled');
  assert(isWinner());
  // Of all that the page asked, only builds and runs are in the history.
  assert.doesNotMatch(
    execFileSync('tunan', ['history', '--json'], { encoding: 'utf8' }),
    /--status/,
  );
}

async function stopping(page: Page) {
  const requests: string[] = [];

  page.on('request', (request) => requests.push(request.url()));
  await open(page, 'fdo');
  await optimiseUntilHeld(page);
  await button(page, 'Cancel').dblclick();
  await see(page, /^Interrupted$/);
  assert.equal(requests.filter((address) => address.includes('api/cancel')).length, 1);
  await optimiseUntilHeld(page);
}

main({ life, forget, stopping });
