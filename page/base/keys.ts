/** A control declares its key in `aria-keyshortcuts`, and the key then presses it. `j` and `k` also move among rows. */
import { keysAreOn } from "./settings";

/** The controls that a key would press now. Of those with the same key, the one in the focused row counts. */
export function controlsWithKeys(): Map<string, HTMLElement> {
  const row = document.activeElement?.closest("[data-row]") ?? document.querySelector("[data-row]");
  const controls = [...document.querySelectorAll<HTMLElement>("[aria-keyshortcuts]:not(:disabled)")];
  const usable = controls.filter((control) => [null, row].includes(control.closest("[data-row]")));
  return new Map(usable.map((control) => [control.getAttribute("aria-keyshortcuts") ?? "", control]));
}

export function focusRow(step: 1 | -1): void {
  const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
  const current = rows.findIndex((row) => row.contains(document.activeElement));
  const next = rows[current < 0 ? 0 : current + step];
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
