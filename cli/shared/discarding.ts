import type { Workspace } from "../../core/store/workspace";
import { freeDiscarded } from "../../core/upkeep/discard";
import type { Ui } from "../terminal/ui";

/** However a push or fetch ends, frees what it downloaded and must not keep. */
export function freeingDownloads(ui: Ui, workspace: Workspace): Disposable {
  return {
    [Symbol.dispose]() {
      if (!freeDiscarded(workspace))
        ui.remark("warning: The remote's copy of what was purged or deleted here is still stored. Run `mendcode gc`.");
    },
  };
}
