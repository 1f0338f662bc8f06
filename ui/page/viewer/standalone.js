// Starts the viewer in an HTML file of its own. A comparison has a part for each verdict.
import { drawExplanation } from './changes.js';
import { element } from './parts.js';
import { drawProfile } from './viewer.js';
import { CHINESE } from './words.js';
/** @import { Context, Explanation, Profile } from './types' */
/** @typedef {(Profile | Explanation | object) & { verdict?: string }} Part */

/** @type {(text: string) => Part | Part[]} */
const parseParts = JSON.parse;

/** @type {Context['t']} */
const translate = (phrase) =>
  document.documentElement.lang === 'zh-CN' ? CHINESE[phrase] : phrase;

for (const part of [
  parseParts(document.getElementById('profile-data')?.textContent ?? '[]'),
].flat()) {
  const holder = element('div');

  document.getElementById('profile')?.append(element('p', {}, part.verdict ?? ''), holder);
  if ('changes' in part) drawExplanation(holder, part, translate);
  else if ('functions' in part) drawProfile(holder, part, translate);
}
