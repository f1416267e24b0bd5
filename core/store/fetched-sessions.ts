/** Which sessions hold files that came from another clone, and so may be anyone's code. */

import * as is from "../../git/base/schema";
import { forkOfWorktree } from "./fork-worktree";
import type { Journal } from "./journal";
import { LocalState, sessionHome } from "./local";
import { locationElsewhere } from "./sessions";
import { livesHere } from "./shown";
import type { LockedWorkspace } from "./workspace";

/** By session id. A fork has the mark if its parent had it when the fork was made. */
const marks = new LocalState("arrived", is.boolean());

export function markFetched(writer: LockedWorkspace, id: string): void {
  marks.write(writer, id, true);
}

export function isFetched(journal: Journal): boolean {
  const { repository, id, state } = journal;
  if (marks.read(repository, id)) return true;
  const worktree = locationElsewhere(repository, id) ?? (livesHere(repository, id) ? repository.location : undefined);
  if (worktree && forkOfWorktree(worktree)?.isFetched) return true;
  // Earlier versions left no mark. A session that has recorded files, and has never run here, got them elsewhere.
  return !sessionHome.read(repository, id) && journal.turn(state.last)?.spans[0].hasSnapshot === true;
}
