// Runs one scenario in headless Chromium; see `browse` in lib.sh. Any uncaught exception, and any
// breach of the content security policy, fails it.
import assert from 'node:assert/strict';
import { chromium, type Locator, type Page } from 'playwright-core';

export type Scenario = (page: Page, ...words: string[]) => Promise<void>;

const TIMEOUT_MILLISECONDS = 120_000;

export const url = process.env.PAGE_URL ?? '';

export async function open(page: Page, view: string): Promise<void> {
  await page.goto(`${url}#${view}`);
}

/** Waits until the text shows somewhere within `scope`. */
export async function see(scope: Page | Locator, text: string | RegExp): Promise<void> {
  await scope.getByText(text).filter({ visible: true }).first().waitFor();
}

export function button(scope: Page | Locator, name: string): Locator {
  return scope.getByRole('button', { name, exact: true });
}

export function card(page: Page, name: string): Locator {
  return page.getByRole('region', { name, exact: true });
}

export function field(page: Page, label: string): Locator {
  return page.getByLabel(label, { exact: true }).filter({ visible: true });
}

/** The words of each job that the server has, oldest first. */
export async function commands(page: Page): Promise<string[]> {
  const answer = await page.request.get(`${url}api/jobs`);
  const { jobs } = (await answer.json()) as { jobs: { arguments: string[] }[] };

  return jobs.map((job) => job.arguments.join(' '));
}

/** Presses Build, or whatever `press` does, and waits until the job that it starts has ended. */
export async function build(page: Page, press = () => button(page, 'Build').click()) {
  const posted = page.waitForResponse(
    (answer) => answer.url().endsWith('api/jobs?') && answer.request().method() === 'POST',
  );

  await press();
  await (await posted).finished();
  await page.locator('.build-view .launch button.primary:not([aria-disabled=true])').waitFor();
  await see(page.locator('.build-view'), /^(Done|Failed)$/);
}

/** With SCREENSHOTS set, saves the page in light English and in dark Chinese. */
export async function picture(page: Page, name: string): Promise<void> {
  const folder = process.env.SCREENSHOTS;
  const languages = page.locator('.preferences select').first();

  if (folder === undefined) return;
  await page.screenshot({ path: `${folder}/${name}.png` });
  await page.emulateMedia({ colorScheme: 'dark' });
  await languages.selectOption('zh-CN', { force: true });
  await page.screenshot({ path: `${folder}/${name}-dark-zh.png` });
  await page.emulateMedia({ colorScheme: 'light' });
  await languages.selectOption('en', { force: true });
}

async function play(scenario: Scenario, words: string[]): Promise<void> {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ['--disable-gpu', '--disable-quic', '--no-proxy-server'],
  });
  const context = await browser.newContext({
    viewport: { width: 1280, height: 720 },
    locale: 'en-GB',
    reducedMotion: 'reduce',
  });
  const faults: string[] = [];

  context.setDefaultTimeout(Number(process.env.BROWSER_TIMEOUT ?? TIMEOUT_MILLISECONDS));
  context.on('weberror', (error) => faults.push(String(error.error().stack)));
  context.on('console', (message) => {
    if (message.type() === 'error' && !message.text().startsWith('Failed to load resource'))
      faults.push(message.text());
  });
  try {
    await scenario(await context.newPage(), ...words);
    assert.deepEqual(faults, []);
  } catch (error) {
    console.error(faults, await context.pages().at(-1)?.locator('body').innerText());
    throw error;
  } finally {
    await browser.close();
  }
}

/** Ends a file of scenarios: runs the one that the command line names. */
export function main(scenarios: Record<string, Scenario>): void {
  const [name = '', ...words] = process.argv.slice(2);
  const scenario = scenarios[name];

  assert(scenario, `there is no scenario "${name}"`);
  void play(scenario, words);
}
