/** Which turns of format 1 came by a fetch, and so ran in another clone. Later turns record their worktree. */

import * as is from "../../git/base/schema";
import type { Repository } from "../../git/repository/repository";
import { LocalState } from "./local";
import type { LockedWorkspace } from "./workspace";

const fetched = new LocalState("fetched", is.array(is.string()));

export function fetchedTurnIds(repository: Repository): Set<string> {
  return new Set(fetched.read(repository, "turns"));
}

export function noteFetchedTurns(workspace: LockedWorkspace, turnIds: readonly string[]): void {
  if (turnIds.length === 0) return;
  fetched.write(workspace, "turns", [...fetchedTurnIds(workspace.repository).union(new Set(turnIds))]);
}
