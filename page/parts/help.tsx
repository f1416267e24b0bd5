import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { controlsWithKeys } from "../base/keys";
import { keysAreOn } from "../base/settings";
import { useStore } from "../base/store";
import { Dialog } from "./dialog";

function nameOf(control: HTMLElement): string {
  return control.ariaLabel ?? (control.closest("label") ?? control).textContent ?? "";
}

function keysHere(): [key: string, name: string][] {
  const keys = new Map(Array.from(controlsWithKeys(), ([key, control]) => [key, nameOf(control)]));
  if (document.querySelector("[data-row]"))
    keys.set("j", keys.get("j") ?? "Next row").set("k", keys.get("k") ?? "Previous row");
  return [...keys, ["Esc", "Leave a field, or close a dialog"]];
}

export function HelpButton(): VNode {
  const [keys, setKeys] = useState<ReturnType<typeof keysHere>>();
  const areOn = useStore(keysAreOn);
  const close = () => setKeys(undefined);
  return (
    <>
      <button type="button" class="quiet" aria-keyshortcuts="?" onClick={() => setKeys(keysHere())}>
        Keys
      </button>
      {keys && (
        <Dialog title="Keys in this view" onClose={close}>
          <div class="body">
            <dl class="keys">
              {keys.map(([key, name]) => (
                <div key={key}>
                  <dt>
                    <kbd>{key}</kbd>
                  </dt>
                  <dd>{name}</dd>
                </div>
              ))}
            </dl>
          </div>
          <div class="bar foot">
            <label class="check">
              <input type="checkbox" checked={areOn} onChange={() => keysAreOn.set(!areOn)} />
              Use single keys
            </label>
            <span class="gap" />
            <button type="button" onClick={close}>
              Close
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}
