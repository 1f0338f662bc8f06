// The parts of the Debug view, for its scenarios.
import type { Locator, Page } from 'playwright-core';

export const section = (page: Page, title: string) =>
  page.getByRole('group', { name: title, exact: true });
export const panel = (page: Page) => page.getByRole('region', { name: 'Panel' });
export const heading = (page: Page) => page.locator('.debug-view > .heading');
export const tab = (page: Page, name: string) => page.getByRole('tab', { name }).click();

export async function enter(page: Page, label: string, text: string): Promise<void> {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press('Enter');
}

export function variable(scope: Page | Locator, name: string): Locator {
  return scope.locator(`.tree .item:has(> .name:text-is("${name}"))`).first();
}

export async function seeValue(scope: Page | Locator, name: string, value: string): Promise<void> {
  await variable(scope, name).getByText(value, { exact: true }).waitFor();
}

export const seeLine = (page: Page, text: string) =>
  page.locator('.line-current', { hasText: text }).waitFor();
