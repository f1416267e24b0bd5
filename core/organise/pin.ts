import type { Workspace } from "../store/workspace";
import { type Changed, changeSession } from "./change";

/** A pinned session is listed first, and is never removed or settled for its age. */
export function pinSession(workspace: Workspace, name: string | undefined, pinned: boolean): Changed {
  return changeSession(workspace, name, ({ state }, at) =>
    (state.pinned ?? false) === pinned ? undefined : { type: "pinned", at, pinned },
  );
}
