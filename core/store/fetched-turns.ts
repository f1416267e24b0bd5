/** Which turns came by a fetch, and so ran in some other checkout. */

import * as is from "../../git/base/schema";
import type { Repository } from "../../git/repository/repository";
import { LocalState } from "./local";
import type { Workspace } from "./workspace";

const fetched = new LocalState("fetched", is.array(is.string()));

export function fetchedTurnIds(repository: Repository): Set<string> {
  return new Set(fetched.read(repository, "turns"));
}

/** The caller holds the lock. */
export function noteFetchedTurns(workspace: Workspace, turnIds: readonly string[]): void {
  if (turnIds.length === 0) return;
  fetched.write(workspace, "turns", [...fetchedTurnIds(workspace.repository).union(new Set(turnIds))]);
}
