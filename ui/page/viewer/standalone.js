// Starts the viewer in an HTML file of its own.
import { drawProfile } from './viewer.js';
/** @import { Profile } from './types' */

/** @type {(text: string) => Profile} */
const parseProfile = JSON.parse;
const holder = document.getElementById('profile');
const data = document.getElementById('profile-data')?.textContent;

if (holder && data) drawProfile(holder, parseProfile(data), (phrase) => phrase);
