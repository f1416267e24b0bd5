/** A control declares its key in `aria-keyshortcuts`, and the key then presses it. `j` and `k` also move among rows. */
import { keysAreOn } from "./settings";

/** The bars that stick to the window's top hide about this much of a row. */
const HIDDEN_PIXELS = 100;

function isInSight(row: Element): boolean {
  const { top, bottom } = row.getBoundingClientRect();
  return bottom > HIDDEN_PIXELS && top < innerHeight;
}

/** The row with the focus, unless the user has scrolled away from it. */
function currentRow(): HTMLElement | undefined {
  const focused = document.activeElement?.closest<HTMLElement>("[data-row]");
  return focused && isInSight(focused)
    ? focused
    : [...document.querySelectorAll<HTMLElement>("[data-row]")].find(isInSight);
}

/** The controls that a key would press now. Of those with the same key, the one in the current row counts. */
export function controlsWithKeys(): Map<string, HTMLElement> {
  const row = currentRow();
  const controls = [...document.querySelectorAll<HTMLElement>("[aria-keyshortcuts]:not(:disabled)")];
  const usable = controls.filter((control) => [null, row].includes(control.closest("[data-row]")));
  return new Map(usable.map((control) => [control.getAttribute("aria-keyshortcuts") ?? "", control]));
}

export function focusRow(step: 1 | -1): void {
  const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
  const current = currentRow();
  const position = current ? rows.indexOf(current) : 0;
  const next = rows[current?.contains(document.activeElement) ? position + step : position];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: next.offsetHeight > innerHeight / 2 ? "start" : "nearest" });
}

export function onKey(event: KeyboardEvent): void {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  if (ctrlKey || metaKey || altKey || document.querySelector("dialog[open]")) return;
  if (
    target instanceof HTMLElement &&
    target.matches("textarea, select, input:not([type=checkbox], [type=radio], [type=range])")
  ) {
    if (key !== "Escape") return;
    target.blur();
    target.closest<HTMLElement>("[data-row]")?.focus();
    return;
  }
  if (!keysAreOn.value) return;
  const control = controlsWithKeys().get(key);
  if (control?.matches("textarea, input:not([type=checkbox])")) control.focus();
  else if (control) control.click();
  else if (key === "j" || key === "k") focusRow(key === "j" ? 1 : -1);
  else return;
  event.preventDefault();
}
