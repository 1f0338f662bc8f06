// The scenarios of profile.sh.
import assert from 'node:assert/strict';
import type { Locator, Page } from 'playwright-core';
import { button, main, open, picture, see, url } from './browser';

function part(page: Page, name: string): Locator {
  return page.getByRole('region', { name, exact: true });
}

function box(page: Page, name: string): Locator {
  return button(page.locator('.profile-flame'), name).first();
}

async function widthOf(locator: Locator): Promise<number> {
  return (await locator.boundingBox())?.width ?? 0;
}

async function wholePicture(page: Page, name: string): Promise<void> {
  const folder = process.env.SCREENSHOTS;

  if (folder !== undefined)
    await page.screenshot({ path: `${folder}/${name}.png`, fullPage: true });
}

async function file(page: Page) {
  const chosen = page.locator('.profile-source [aria-current]');

  await page.goto(url);
  await see(chosen, '</script><img src=x>');
  await wholePicture(page, 'profile-file');
  assert((await widthOf(box(page, 'compute'))) > (await widthOf(box(page, 'touch'))));
  await box(page, 'allocate').click();
  assert.equal(await widthOf(box(page, 'allocate')), await widthOf(box(page, 'All')));
  assert.equal(await box(page, 'compute').count(), 0);

  const timeline = page.locator('.profile-timeline canvas');
  await timeline.click({ position: { x: 0.92 * (await widthOf(timeline)), y: 5 } });
  await see(chosen, 'usleep');
  await button(page, 'Library').click();
  await see(page.getByRole('table'), '[waiting]');
  assert.equal(await page.locator('img, b, h1 i').count(), 0);
}

async function job(page: Page, launcher: string) {
  await open(page, 'profile');
  await see(page, 'Give a command, and press Record');
  await page.getByLabel('Command', { exact: true }).fill('./uneven 2');
  await page.getByLabel('MPI launcher').fill(launcher);
  await button(page, 'Record').click();

  const wait = part(page, 'Where ranks wait').getByRole('row', { name: 'MPI_Allreduce' });
  await see(wait, /^1$/);
  await picture(page, 'profile');
  await wait.getByText('sweep').click();
  await see(page.locator('.profile-source [aria-current]'), 'LOOP');
  await see(page.locator('.profile-labels'), 'rank 1');

  await page.locator('.profile-view').getByLabel('Recording').fill('missing.rec');
  await button(page, 'Show this recording').click();
  await see(page.getByRole('alert'), 'missing.rec');
}

async function changes(page: Page, view = '') {
  await open(page, view);
  await see(page.locator('.profile').getByRole('row', { name: 'shrinking' }), /^-\d/);
  await wholePicture(page, view === '' ? 'changes-file' : 'changes');

  const [red = 0, , blue = 0] = await box(page, 'shrinking').evaluate((it) =>
    (getComputedStyle(it).backgroundColor.match(/[\d.]+/g) ?? []).map(Number),
  );
  assert(blue > 1.5 * red);
}

async function chinese(page: Page) {
  await page.goto(url);
  await see(part(page, '火焰图'), 'main');
  await see(page, '调用方');
}

main({ chinese, file, job, changes });
