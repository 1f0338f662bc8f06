// What holds for every button and every field of the page.
import { unfold } from './shell-words';
import { t } from './words';

const ONE_CLICK_ONLY = 'form button:not([type=button]), dialog button, [data-once]';

/**
 * By the second click of a double click, the work may have ended, or another button may lie under
 * the pointer. So a button that starts or stops work does not take it.
 */
function ignoreRepeatedClick(event: MouseEvent): void {
  if (event.detail < 2 || (event.target as Element).closest(ONE_CLICK_ONLY) === null) return;
  event.preventDefault();
  event.stopPropagation();
}

/** A browser would join the lines, and so make one command or one name of several. */
function pasteOneLine(event: ClipboardEvent): void {
  const { target: input } = event;
  const pasted = event.clipboardData?.getData('text/plain').trim() ?? '';

  if (!(input instanceof HTMLInputElement) || !pasted.includes('\n')) return;
  event.preventDefault();

  const line = unfold(pasted);

  if (line.includes('\n')) {
    input.setCustomValidity(t('This field takes one line, and you pasted several.'));
    input.reportValidity();
    for (const name of ['keydown', 'input', 'blur'])
      input.addEventListener(name, () => input.setCustomValidity(''), { once: true });
    return;
  }
  input.setRangeText(line, input.selectionStart ?? 0, input.selectionEnd ?? 0, 'end');
  input.dispatchEvent(new Event('input', { bubbles: true }));
}

export function guardControls(): void {
  addEventListener('click', ignoreRepeatedClick, { capture: true });
  addEventListener('paste', pasteOneLine);
}
