/** Which sessions hold files that came from another clone, and so may be anyone's code. */

import * as is from "../../git/base/schema";
import type { Journal } from "./journal";
import { LocalState, sessionHome } from "./local";
import type { LockedWorkspace } from "./workspace";

/** By session id. A fork has the mark if its parent had it when the fork was made. */
const marks = new LocalState("arrived", is.boolean());

export function markFetched(writer: LockedWorkspace, id: string): void {
  marks.write(writer, id, true);
}

export function isFetched(journal: Journal): boolean {
  const { repository, id, state } = journal;
  if (marks.read(repository, id)) return true;
  // Earlier versions left no mark. A session that has recorded files, and has never run here, got them elsewhere.
  return !sessionHome.read(repository, id) && journal.turn(state.last)?.spans[0].hasSnapshot === true;
}
