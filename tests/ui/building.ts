// The scenarios of building.sh.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import type { Locator, Page } from 'playwright-core';
import { build, button, card, commands, field, main, open, picture, see } from './browser';

const log = (page: Page) => page.getByRole('textbox', { name: 'Log' });
const problem = (page: Page, text: string | RegExp) =>
  page.getByRole('list', { name: 'Problems' }).getByRole('button', { name: text });

async function paste(page: Page, into: Locator, text: string): Promise<void> {
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.evaluate((it) => navigator.clipboard.writeText(it), text);
  await into.press('Control+v');
}

async function targets(page: Page) {
  await open(page, 'build');
  await build(page, () => button(page, 'Build').dblclick());
  // A slow second click comes after a short build has ended.
  await button(page, 'Build').dispatchEvent('click', { detail: 2 });
  await field(page, 'Target').fill('clean');
  await build(page);
  assert(!existsSync('app'));
  await build(page);
  assert.deepEqual(await commands(page), ['build', 'build clean', 'build']);
}

async function presets(page: Page, architecture: string) {
  await open(page, 'build');
  await field(page, 'Preset').selectOption('one');
  await field(page, 'Flags').fill('-DABANDONED');
  // Both come before the page is drawn again.
  await field(page, 'Preset').evaluate(
    (list: HTMLSelectElement, flags) => {
      for (const [control, value] of [
        [list, 'two'],
        [flags, '-DSECOND'],
      ] as const)
        Object.assign(control, { value }).dispatchEvent(new Event('input'));
    },
    await field(page, 'Flags').evaluateHandle((it) => it),
  );
  await build(page);
  await see(log(page), /for main\.c: \S*gcc -O1 -DSECOND$/);
  await picture(page, 'build-flags');

  await field(page, 'Preset').selectOption('');
  await field(page, 'Defines').fill('GONE');
  await field(page, 'Defines').fill('');
  assert.equal(await field(page, 'Preset').inputValue(), '');
  await paste(page, field(page, 'Flags'), '-DNEW \\\n  -Wall\n');
  assert.match(await field(page, 'Flags').inputValue(), /\n/);
  await build(page, () => field(page, 'Flags').press('Enter'));
  await see(log(page), /gcc -O1 -DNEW -Wall$/);

  const cpus = await field(page, 'CPU').evaluate((it: HTMLInputElement) =>
    [...(it.list?.options ?? [])].map(({ value }) => value),
  );

  assert.equal(cpus.includes('tsv110'), architecture === 'aarch64');
  assert.equal(cpus.includes('x86-64-v3'), architecture === 'x86_64');
}

async function pasting(page: Page) {
  const script = 'echo "it\'s" # a comment\nfor n in 1 2; do\n  echo $n\ndone';

  await open(page, 'fdo');
  await paste(page, field(page, 'Training command'), script);
  assert.equal(await field(page, 'Training command').inputValue(), script);
  await picture(page, 'fdo-lines');

  const saved = page.waitForResponse('**/api/settings?');

  await button(page, 'Save').click();
  await saved;
  await page.reload();
  assert.equal(await field(page, 'Training command').inputValue(), script);

  await open(page, 'profile');
  await paste(page, field(page, 'Command'), 'cd data\n./app');
  assert.equal(await field(page, 'Command').inputValue(), '');
  assert.match(
    await field(page, 'Command').evaluate((it: HTMLInputElement) => it.validationMessage),
    /takes one line/,
  );
  await paste(page, field(page, 'Command'), './app \\\ninput\n');
  await see(page, '-- ./app input');
}

/** As an input method does: the letters show, and then the characters take their place. */
async function compose(page: Page, letters: string, characters: string): Promise<void> {
  const session = await page.context().newCDPSession(page);

  for (let end = 1; end <= letters.length; end++) {
    const text = letters.slice(0, end);

    await session.send('Input.imeSetComposition', { text, selectionStart: end, selectionEnd: end });
    await see(page.locator('.source-file .line-error'), text);
  }
  await session.send('Input.insertText', { text: characters });
}

async function editing(page: Page) {
  const marked = (title: string) => card(page, title).locator('.line-error');

  await open(page, 'build');
  await build(page);
  for (const file of ['clang.c', 'gcc.c']) {
    await problem(page, `${file}:3`).click();
    await marked(`${file}:3`).waitFor();
    await compose(page, 'tu', '图');
    await compose(page, 'nan', '南');
    await see(marked(`${file}:3`), '图南');
    await page.keyboard.press('Control+s');
    await button(page, 'Discard').waitFor({ state: 'detached' });
  }

  await page.keyboard.press('Control+Home');
  await page.keyboard.type('// one\n// two\n');
  await see(marked('gcc.c:5'), 'first');
  await problem(page, 'gcc.c:6').click();
  await see(marked('gcc.c:6'), 'second');
  await page.keyboard.press('Control+a');
  await page.keyboard.press('Delete');
  await page.keyboard.press('Control+z');
  await see(marked('gcc.c:6'), 'second');
  await picture(page, 'build-edited');
  // The history outlasts the click on another problem.
  for (let i = 0; i < 20; i++) await page.keyboard.press('Control+z');
  await see(marked('gcc.c:4'), 'second');

  await problem(page, 'old.c:2').click();
  await see(card(page, 'old.c:2'), 'is shown as GBK');
  await see(card(page, 'old.c:2'), '/* 你好 */');
  await picture(page, 'build-gbk');
}

async function linking(page: Page) {
  await open(page, 'build');
  await build(page);
  await problem(page, /undefined reference.* main\.c$/).click();
  await see(card(page, 'src/main.c'), '// 1');
  await log(page).getByText('main.c:304').click();
  await see(card(page, 'src/main.c:304').locator('.line-error'), 'missing');
  await picture(page, 'build-linker');
}

main({ targets, presets, pasting, editing, linking });
