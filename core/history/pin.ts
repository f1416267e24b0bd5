import type { Workspace } from "../workspace";
import { writeSession } from "./open-session";

/** A pinned session is never removed for its age. */
export function pinSession(workspace: Workspace, name: string | undefined, pinned: boolean): string {
  return writeSession(workspace, name, (journal) => {
    if ((journal.head.pinned ?? false) !== pinned) journal.append({ type: "pinned", at: workspace.host.now(), pinned });
    journal.commit();
    return journal.id;
  });
}
